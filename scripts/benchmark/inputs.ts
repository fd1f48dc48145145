// Programs of any size, all of them correct.

const repeat = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

export const members = (count: number) => `field f: Int
${repeat(count, (i) => `method m${i}(x: Ref) requires acc(x.f) ensures acc(x.f) && x.f > old(x.f) { x.f := x.f + ${i + 1} }`)}
`;

/** Each needs Z3. A digit typed before the final brace changes the last one's meaning. */
export const methodsForZ3 = (count: number) => `field f: Int
${repeat(
  count,
  (i) => `method m${i}(x: Ref, n: Int)
  requires acc(x.f) && n > ${i}
  ensures acc(x.f) && x.f > old(x.f)
{ x.f := x.f + n * n + 1}`,
)}`;

export const statements = (count: number) => `field f: Int
method m(x: Ref) requires acc(x.f) {
x.f := 0
${repeat(count, () => "x.f := x.f + 1")}
assert x.f == ${count}
}`;

export const branches = (count: number) => `field f: Int
method m(x: Ref, n: Int) requires acc(x.f) && x.f >= 0 && n > 0 {
${repeat(count, (i) => `var b${i}: Bool; if (b${i}) { x.f := x.f + 1 } else { x.f := x.f + n }`)}
assert x.f >= 0
}`;

export const chunks = (count: number) => `field f: Int
method m() {
${repeat(count, (i) => `var x${i}: Ref; x${i} := new(f); x${i}.f := ${i}`)}
${repeat(count, (i) => `assert x${i}.f == ${i}`)}
}`;

export const cLines = (count: number) => `#include <assert.h>
int main(void) {
int x = 0;
${repeat(count, () => "x = x + 1;")}
assert(x == ${count});
}`;

/** The two versions differ only in their first function. */
export const cFunctions = (count: number, isNew: boolean) => `
int f0(int x) { return ${isNew ? "2 * x" : "x + x"}; }
${repeat(count, (i) => `int f${i + 1}(int x) { return f${i}(x) + ${i}; }`)}
`;
