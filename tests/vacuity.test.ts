// Plain `check` warns of what verifies only because its assumptions are contradictory.

import assert from "node:assert/strict";
import test from "node:test";
import { reportsOf, write } from "./command.ts";

const CELL = "field v: Int predicate cell(x: Ref) { acc(x.v) }";

/** Each program, with the warnings that it gets. */
const CASES: [string, ...string[]][] = [
  ["// Only a comment.", "file@1"],
  ["domain D {\naxiom { false } } method m() { assert 1 == 2 }", "axiom@2"],
  ["domain D { function c(): Int axiom { c() > 1 }\naxiom { c() < 0 } } method m() {}", "axiom@2"],
  ["field next: Ref\npredicate list(x: Ref) { acc(x.next) && list(x.next) }", "predicate@2"],
  ["predicate a() { b() }\npredicate b() { a() }", "predicate@1", "predicate@2"],
  ["field next: Ref predicate list(x: Ref) { acc(x.next) && (x.next != null ==> list(x.next)) }"],
  [`${CELL} method m(x: Ref) requires cell(x)\nrequires cell(x)`, "conjunction@2"],
  [`${CELL} method m(x: Ref) requires acc(cell(x), 1/2) && acc(cell(x), 1/2)`],
  ["field v: Int predicate p(x: Ref) { acc(x.v, 1/2) } method m(x: Ref) requires p(x) && p(x)"],
  ["method m(n: Int)\nrequires n > 0 && n < 0 { assert n == 7 }", "precondition@2"],
  [`${CELL} method m(x: Ref)\nrequires acc(x.v) && acc(x.v) { x.v := 0 }`, "precondition@2"],
  [
    `${CELL} method m(x: Ref, y: Ref)\nrequires acc(x.v) && acc(y.v) && x == y { x.v := 0 }`,
    "precondition@2",
  ],
  ["predicate p(n: Int) { n > 0 && n < 1 }", "body@1"],
  ["function f(n: Int): Int\nrequires n > n ensures result == 1 { 0 }", "precondition@2"],
  ["method m(n: Int) requires n > 0 { if (n < 0) {\nassert n == 7 } }", "statement@2"],
  ["method m(n: Int) requires n > 0 { if (n < 0) { assert false } }"],
  ["method m(n: Int) ensures n == 1 { assume n > 2\nassume n < 2 }", "end@1"],
  [
    "method m(a: Int, b: Int)\nrequires 2 * a == 2 * b + 1 || a * a < 0 { assert a == 7 }",
    "precondition@2",
  ],
  ["method m(n: Int) { label l\ninvariant n > 0 }", "invariant@2"],
  ["method m(b: Bool) { label l invariant true if (b) { goto l } }"],
  ["method m() ensures false { while (true) {} }", "end@1"],
  ["method m(n: Int) { var i: Int := 0 while (i < n) { i := i + 1 } if (n > 0) { i := 0 } }"],
];

const paths = CASES.map(([text], index) => write(`${index}.vpr`, text));

for (const engine of ["symex", "vcg"]) {
  test(`${engine}: vacuous proofs verify with a warning`, () => {
    const found = reportsOf("check", "--engine", engine, ...paths).map((report, index) => [
      CASES[index]?.[0],
      ...(report.verdict === "verified" ? [] : [report.verdict]),
      ...report.warnings.map(({ id, line }) => `${id.replace("vacuous.", "")}@${line}`),
    ]);
    assert.deepEqual(found, CASES);
  });
}

test("a recursion that fails to end does not make its precondition contradictory", () => {
  const text = "function f(n: Int): Int requires n > 0 ensures false decreases n { f(n) }";
  const [report] = reportsOf("check", write("endless.vpr", text));
  assert.equal(report?.verdict, "failed");
  assert.deepEqual(
    report?.warnings.filter(({ id }) => id.startsWith("vacuous.")),
    [],
  );
});
