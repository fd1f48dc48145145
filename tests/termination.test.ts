// A function means something only where it is shown to end, under both engines.

import assert from "node:assert/strict";
import test from "node:test";
import { reportsOf, write } from "./command.ts";

const TREE = `field key: Int field left: Ref field right: Ref
  predicate tree(t: Ref) {
    t != null ==> acc(t.key) && acc(t.left) && acc(t.right) && tree(t.left) && tree(t.right)
  }`;

/** Each postcondition needs the induction hypothesis, and so a measure. */
const GUESSED = {
  "a parameter": "function f(n: Int): Int ensures result > 0 { n <= 1 ? 1 : 2 * f(n - 2) }",
  "a bound below zero": "function f(n: Int): Int ensures result == 0 { n < -9 ? 0 : f(n - 1) }",
  "a quotient": "function f(n: Int): Int ensures result > 0 { n < 10 ? 1 : 1 + f(n / 10) }",
  "a difference": `function f(s: Seq[Int], i: Int): Int ensures result >= 0
    { let size == (|s|) in i < size ? 1 + f(s, i + 1) : 0 }`,
  "a halved range": `function f(low: Int, high: Int): Int ensures result > 0 {
    high - low <= 1 ? 1 : let middle == ((low + high) \\ 2) in f(low, middle) + f(middle, high) }`,
  "a distance": `function f(n: Int): Int ensures result == 0
    { n == 0 ? 0 : n > 0 ? f(n - 1) : f(n + 1) }`,
  "a set": `function pick(s: Set[Int]): Int requires |s| > 0 ensures result in s
    function f(s: Set[Int]): Int ensures result >= 0
    { |s| == 0 ? 0 : 1 + f(s setminus Set(pick(s))) }`,
  "a sum, where arguments swap": `function f(a: Seq[Int], b: Seq[Int]): Int ensures result >= 0
    { |a| == 0 ? |b| : 1 + f(b, a[1..]) }`,
  "a flag": "function f(again: Bool): Int ensures result == 1 { again ? f(false) : 1 }",
  "a tuple": `function f(m: Int, n: Int): Int requires m >= 0 && n >= 0 ensures result >= 0
    { m == 0 ? n + 1 : n == 0 ? f(m - 1, 1) : f(m - 1, f(m, n - 1)) }`,
  "an inner call's postcondition": `function f(n: Int): Int
    ensures result == (n > 100 ? n - 10 : 91) { n > 100 ? n - 10 : f(f(n + 11)) }`,
  "a helper's body": `function rest(s: Seq[Int]): Seq[Int] { s[1..] }
    function isEmpty(s: Seq[Int]): Bool { |s| == 0 }
    function f(s: Seq[Int]): Int ensures result >= 0 { isEmpty(s) ? 0 : f(rest(s)) }`,
  "mutual recursion": `function f(n: Int): Int ensures result >= 0 { g(0, n) }
    function g(sum: Int, k: Int): Int ensures result >= 0 { k <= 0 ? 0 : f(k - 1) }`,
  "a predicate instance": `${TREE} function f(t: Ref): Int requires tree(t) ensures result >= 0
    { t == null ? 0 : unfolding tree(t) in 1 + f(t.left) + f(t.right) }`,
  "an instance and a number": `${TREE} function f(t: Ref, n: Int): Int requires tree(t)
    ensures result >= 0 { n > 0 ? f(t, n - 1) : t == null ? 0 : unfolding tree(t) in f(t.left, 9) }`,
  "two data types": `adt Tree { Node(children: Forest) } adt Forest { Nil() Cons(head: Tree, tail: Forest) }
    function f(t: Tree): Int ensures result > 0 { 1 + g(t.children) }
    function g(l: Forest): Int ensures result >= 0 { l.isNil ? 0 : f(l.head) + g(l.tail) }`,
  "the size in a domain": `domain Stack { function size(s: Stack): Int function pop(s: Stack): Stack
    function empty(s: Stack): Bool
    axiom { forall s: Stack :: {pop(s)} !empty(s) ==> 0 <= size(pop(s)) < size(s) } }
    function f(s: Stack): Int ensures result >= 0 { empty(s) ? 0 : 1 + f(pop(s)) }`,
  "the arguments for which it ends": `function f(n: Int): Int { n == 0 ? 1 : 3 * f(n - 1) }
    method m(n: Int) requires n > 0 { assert f(n) == 3 * f(n - 1) }`,
  "a written condition": `function f(n: Int): Int decreases n if n >= 0 && n % 2 == 0
    { n == 0 ? 1 : f(n - 2) } method m() { assert f(4) == f(2) }`,
  "nothing, if the proof does without": `function f(n: Int): Int { f(n) + 1 }
    method m(n: Int) { assert f(n) == f(n) }`,
};

const CLAIM = "method m() { var x: Int := f(-1) assert x == f(-1) + 1 }";

/** Each would verify if its function ended. */
const ENDLESS = {
  "the same argument": `function f(n: Int): Int { f(n) + 1 } ${CLAIM}`,
  "no lower bound": "function f(n: Int): Int ensures false { f(n - 1) }",
  "a missed base case": "function f(n: Int): Int ensures n >= 0 { n == 0 ? 0 : f(n - 1) }",
  "measures that take turns": `function f(a: Int, b: Int): Int ensures a < 1 || b < 1 || a + b < 3
    { a < 1 || b < 1 || a + b < 3 ? 0 : a > b ? f(a - 1, b + 1) : f(a + 1, b - 1) }`,
  "a mutual cycle": `function f(n: Int): Int ensures n <= 1 { n <= 1 ? 0 : g(n - 1) }
    function g(n: Int): Int ensures n <= 0 { n <= 0 ? 0 : f(n + 1) }`,
  "an instance that is passed on": `${TREE} function f(t: Ref): Int requires tree(t) ensures false
    { (unfolding tree(t) in 0) + f(t) }`,
  "a destructor of another constructor": `adt List { Nil() Cons(tail: List) }
    function f(l: List): Int ensures false { f(l.tail) }`,
  "a stream":
    "adt Stream { More(rest: Stream) } function f(s: Stream): Int ensures false { f(s.rest) }",
  "a fraction": "function f(p: Perm): Int requires p > none ensures false { f(p / 2) }",
  "a cycle through a postcondition": `function f(n: Int): Int ensures g(n) == 0 && result == 0 && n > 0 { 0 }
    function g(n: Int): Int ensures result == 0 && n > 0 { f(n) }`,
  "outside a written condition": `function f(n: Int): Int decreases n if n >= 0
    { n < 0 ? f(n) + 1 : 0 } ${CLAIM}`,
  "no claim": `function f(n: Int): Int decreases * { f(n) + 1 } ${CLAIM}`,
};

/** These must not verify even if all functions are assumed to end. */
const CIRCULAR = {
  "an axiom names the function": `domain D { axiom { f(1) == f(1) } }
    function f(n: Int): Int decreases n ensures false { f(n) }`,
  "a measure's helper learns from an axiom": `domain D { function c(): Int axiom { c() == f(1) } }
    function h(n: Int): Int ensures false { c() }
    function f(n: Int): Int decreases h(n) ensures false { f(n) }`,
  "the measure calls back": `function h(n: Int): Int { f(n) }
    function f(n: Int): Int decreases h(n) ensures result >= 0 { 1 + f(n + 1) }`,
  "the definition proves the measure": "function f(n: Int): Int decreases n { f(n) + 1 }",
  "the base case is wrong":
    "function f(n: Int): Int decreases n ensures false { n > 0 ? f(n - 1) : 1 }",
  "postconditions name each other": `function f(): Int ensures result < g() { 1 }
    function g(): Int ensures result < f() { 1 }`,
  "a condition is undefined": `function p(n: Int): Bool requires n > 0 ensures n > 0 && result
    function f(n: Int): Int decreases _ if p(n) { f(n) }`,
  "a pair hides a call": `function f(n: Int): Int decreases n
    ensures ([false, true] ==> f(n) == f(n)) && false { 0 }`,
  "a measure has two values": "method m() decreases ([1, 0]) ensures false { m() }",
  "a measure counts permissions": `field v: Int
    method m(x: Ref) decreases perm(x.v) > none ? 0 : 1 ensures false { inhale acc(x.v, 1/2) m(x) }`,
  "a loop's condition counts permissions": `field v: Int
    method m(x: Ref) requires acc(x.v) { while (perm(x.v) > none) { assert false } }`,
  "a branch's condition has two values":
    "method m() { if ([true, false]) {} else { assert false } }",
  "a loop's condition has two values": "method m() { while ([false, true]) { assert false } }",
  "a wand counts permissions": `field v: Int define W true --* perm(x.v) < write
    method m(x: Ref) requires acc(x.v) { package W apply W assert false }`,
  "a wand takes its old heap to a caller": `field v: Int
    define W true --* let y == (x) in old(y.v) > 0
    method give(x: Ref) requires acc(x.v) && x.v > 0 ensures W { package W }
    method m(x: Ref) requires acc(x.v) && x.v == 0 { x.v := 1 give(x) apply W assert false }`,
  "a half fold is undefined": `field v: Int function p(b: Bool): Bool requires b ensures b
    predicate P(x: Ref, y: Ref) { acc(x.v) && acc(y.v) && (p(x != y) || true) }
    method m(x: Ref) requires acc(x.v) { fold acc(P(x, x), 1/2) assert false }`,
  "only the inhaled half defines an invariant": `function p(b: Bool): Bool requires b ensures b && result
    method m(b: Bool) requires b {
      var c: Bool := b
      while (c) invariant [c, true] && p(c) { c := false }
    }`,
};

let written = 0;

function verdicts(programs: Record<string, string>, ...options: string[]) {
  const paths = Object.values(programs).map((text) => write(`${written++}.vpr`, text));
  const reports = reportsOf("check", ...options, ...paths);
  return Object.keys(programs).map((name, index) => ({ name, verdict: reports[index]?.verdict }));
}

for (const engine of ["symex", "vcg"]) {
  const others = (verdict: string, programs: Record<string, string>, ...options: string[]) =>
    verdicts(programs, "--engine", engine, ...options).filter((it) => it.verdict !== verdict);

  test(`${engine}: measures are guessed`, () => {
    assert.deepEqual(others("verified", GUESSED), []);
  });

  test(`${engine}: a proof that needs an endless function is unknown, unless that is trusted`, () => {
    assert.deepEqual(others("unknown", ENDLESS), []);
    assert.deepEqual(others("verified", ENDLESS, "--trust-termination"), []);
  });

  test(`${engine}: no proof rests on itself`, () => {
    for (const options of [[], ["--trust-termination"]]) {
      const all = verdicts(CIRCULAR, "--engine", engine, ...options);
      const isRefused = (verdict?: string) => /failed|rejected|unknown/.test(verdict ?? "");
      assert.deepEqual(
        all.filter(({ verdict }) => !isRefused(verdict)),
        [],
      );
    }
  });
}

test("the reason names the call and offers a clause", () => {
  const text = `function f(i: Int, n: Int): Int ensures result == 0\n{ i < n ? f(i, n) : 0 }`;
  const [report] = reportsOf("check", write("typo.vpr", text));
  assert.match(report?.reason ?? "", /`f\(i, n\)` in line 2.*`decreases n - i`/);
  assert.deepEqual(
    report?.warnings.map(({ id, line }) => [id, line]),
    [["termination.not.shown", 2]],
  );
});

test("an error that termination would not mend is a failure", () => {
  const text =
    "function f(n: Int): Int { f(n + 1) }\nmethod m() {\nassert f(0) == f(1)\nassert false }";
  const [report] = reportsOf("check", write("both.vpr", text));
  assert.deepEqual([report?.verdict, report?.errors.map(({ line }) => line)], ["failed", [4]]);
});
