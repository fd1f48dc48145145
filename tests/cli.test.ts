import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { decodeLink, initSync } from "../pkg/heaplight.js";
import { methodsForZ3 } from "../scripts/benchmark/inputs.ts";
import { heaplight, reportsOf, write } from "./command.ts";

initSync({ module: readFileSync("pkg/heaplight_bg.wasm") });

const FAILING = "method m(x: Int) {\n  /* é😀 */ assert x > 0\n}\n";
const verified = write("verified.vpr", "method m(x: Int) requires x > 1 { assert x + x > x + 1 }");
const failed = write("failed.vpr", FAILING);
const rejected = write("rejected.vpr", "method m( {");
const hard = "tests/fixtures/hard.vpr";

const verdictsOf = (...args: string[]) => reportsOf("check", ...args).map(({ verdict }) => verdict);

test("a line of JSON has the contract's fields", () => {
  const [report] = reportsOf("check", failed);
  assert.equal(report?.file, failed);
  assert.equal(report?.verdict, "failed");
  const places = report?.errors.map(({ id, line, column }) => [id, line, column]);
  assert.deepEqual(places, [["assert.failed:assertion.false", 2, 19]]);
  for (const name of ["ms", "queries", "z3_queries", "refinements", "states"] as const) {
    assert.equal(typeof report?.stats[name], "number");
  }
});

test("the highest exit status wins", () => {
  assert.equal(heaplight("check", verified).status, 0);
  assert.equal(heaplight("check", failed, verified).status, 1);
  assert.equal(heaplight("check", rejected, failed).status, 3);
});

test("the default output quotes the source", () => {
  assert.match(heaplight("check", failed).stdout, /2 \| .*assert x > 0\n +\| +\^{5}.*: failed/s);
});

test("a file that cannot be verified is rejected, and the next is still verified", () => {
  const large = write("large.vpr", " ".repeat(9 << 20));
  const reports = reportsOf("check", "absent.vpr", "tests", write("a.txt", ""), large, verified);
  assert.deepEqual(
    reports.map(({ verdict, errors }) => errors[0]?.id ?? verdict),
    ["file.unreadable", "file.unreadable", "file.language", "limit.size", "verified"],
  );
});

test("files as people save them give the clean file's result", () => {
  const variants = [
    write("windows.vpr", `\uFEFF${FAILING.replaceAll("\n", "\r\n")}`),
    write("mac.vpr", FAILING.replaceAll("\n", "\r")),
    write("UPPER.VPR", FAILING.trimEnd()),
    write("latin.sil", Buffer.from(FAILING.replace("😀", "ü"), "latin1")),
  ];
  const [clean, ...others] = reportsOf("check", failed, ...variants).map(({ errors }) => errors);
  assert.deepEqual(others, [clean, clean, clean, clean]);
});

test("nesting is verified up to the limit, and refused past it", () => {
  const nested = (depth: number) =>
    write(
      `${depth}.vpr`,
      `method m(x: Int) { assert ${"-(".repeat(depth)}x${")".repeat(depth)} == x }`,
    );
  assert.deepEqual(verdictsOf(nested(450), nested(100_000)), ["verified", "rejected"]);
});

test("a program imports the files beside it", () => {
  write("part.vpr", "function one(): Int { 1 }");
  const whole = write("whole.vpr", 'import "part.vpr"\nmethod m() { assert one() == 1 }');
  assert.deepEqual(verdictsOf(whole), ["verified"]);
});

test("the timeout holds inside one query, and spoils no later file", () => {
  const [first, second] = reportsOf("check", "--timeout", "4", hard, verified);
  assert.equal(first?.reason, "Timed out after 4 s.");
  assert.deepEqual([first?.verdict, second?.verdict], ["unknown", "verified"]);
});

test("a pool of workers gives the same reports in the same order", () => {
  const files = [failed, rejected, verified, failed, rejected, verified];
  const withJobs = (jobs: string) =>
    reportsOf("check", "--jobs", jobs, ...files).map(({ stats, ...report }) => report);
  assert.deepEqual(withJobs("3"), withJobs("1"));
});

test("workers that share one file's members give the same report", () => {
  const file = write(
    "many.vpr",
    methodsForZ3(400).replace(/n > (7|390)\n/g, "n > 0 ensures n > 1\n"),
  );
  const withJobs = (jobs: string) =>
    reportsOf("check", "--jobs", jobs, file).map((report) => ({
      ...report,
      stats: { ...report.stats, ms: 0 },
    }));
  const alone = withJobs("1");
  assert.equal(alone[0]?.errors.length, 2);
  assert.deepEqual(withJobs("3"), alone);
});

test("a wrong option is named", () => {
  for (const [option, message] of [
    ["--select=best", /`best`.*`domain-best`/],
    ["--timeout=soon", /--timeout takes a positive number/],
    ["--jobs=0", /--jobs takes a positive whole number/],
    ["--fast", /--fast/],
  ] as const) {
    const { status, stderr } = heaplight("check", option, verified);
    assert.match(stderr, message);
    assert.equal(status, 3);
  }
});

test("a link holds the program and its options", () => {
  const { stdout } = heaplight("link", "--no-compression", "--base", "/course/", failed);
  const [base, fragment = ""] = stdout.trim().split("#");
  const { programs, options } = decodeLink(fragment).request;
  assert.equal(base, "/course/");
  assert.deepEqual(programs, [{ name: "failed.vpr", text: FAILING }]);
  assert.equal(options.techniques.compression, false);
});

test("the links of every released format still open", () => {
  const frozen = JSON.parse(readFileSync("tests/fixtures/links.json", "utf8"));
  // Options added since then take their defaults, so only what the link knew is compared.
  const known = (actual: unknown, expected: unknown): unknown =>
    expected && actual && expected.constructor === Object
      ? Object.fromEntries(
          Object.entries(expected).map(([key, value]) => [
            key,
            known(Reflect.get(actual, key), value),
          ]),
        )
      : actual;
  for (const { fragment, link } of frozen)
    assert.deepEqual(known(decodeLink(fragment), link), link);
});
