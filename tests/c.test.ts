// Small C programs with known verdicts. Each one that fails, here or among the examples, is compiled
// with its harness, and must run into the same error under GCC's sanitizers.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import test from "node:test";
import { readExamples } from "../scripts/examples.ts";
import { reportsOf, scratch, write } from "./command.ts";

interface Case {
  path: string;
  verdict: string;
  flags: string[];
  /** Where the error is, if the text marks it with `// error`. */
  line?: number;
  /** The mark is `// error unseen`: GCC has no check for it, or takes another order. */
  isUnseen?: boolean;
}

const HEADERS = "assert ctype errno float limits math stdarg stdint stdio stdlib string time";
const PRELUDE = `${HEADERS.replace(/(\w+) ?/g, "#include <$1.h>\n")}int __VERIFIER_nondet_int(void);\n`;

/** A fixture holds many programs, each after a line `== name: verdict flags`. */
function casesIn(fixture: string): Case[] {
  const sections = readFileSync(join("tests/fixtures/c", fixture), "utf8").split(/^== /m).slice(1);
  return sections.map((section) => {
    const [head = "", ...body] = section.split("\n");
    const [name, verdict = "", ...flags] = head.split(/:? /);
    const text = PRELUDE + body.join("\n");
    const line = text.split("\n").findIndex((it) => it.includes("// error")) + 1 || undefined;
    const isUnseen = text.includes("// error unseen");
    return { path: write(`${name}.c`, text), verdict, flags, line, isUnseen };
  });
}

/** No harness can force a schedule. */
const hasThreads = (path: string) => readFileSync(path, "utf8").includes("pthread_create");

const examples = readExamples().flatMap(({ paths: [path = "", other], expected, flags }) =>
  path.endsWith(".c") && !other && expected === "failed" && !hasThreads(path)
    ? { path: write(basename(path), readFileSync(path)), verdict: expected, flags }
    : [],
);
const cases: Case[] = [...readdirSync("tests/fixtures/c").flatMap(casesIn), ...examples];

/** What the compiled program prints as it dies, when it is run as its harness says. */
function lastWords(path: string): string {
  const harness = readFileSync(path.replace(/\.c$/, ".harness.c"), "utf8");
  const command = harness.match(/^\/\/ +(gcc .*)/m)?.[1] ?? "";
  const { status, stderr } = spawnSync("sh", ["-c", command], { cwd: scratch, encoding: "utf8" });
  assert.notEqual(status, 0, `it runs to its end:\n${harness}`);
  return stderr;
}

for (const options of new Set(cases.map(({ flags }) => flags.join(" ")))) {
  const batch = cases.filter(({ flags }) => flags.join(" ") === options);
  const paths = batch.map(({ path }) => path);
  const reports = reportsOf("check", "--harness", ...(batch[0]?.flags ?? []), ...paths);
  for (const [index, { path, verdict, line, isUnseen }] of batch.entries()) {
    test(`${basename(path)} is ${verdict}`, () => {
      const report = reports[index];
      assert.equal(report?.verdict, verdict, report?.reason);
      const found = report.errors[0]?.line;
      if (line) assert.equal(found, line);
      if (verdict !== "failed" || isUnseen) return;
      const place = `${basename(path)}:${found}\\b|Assertion failed: the error is reached|pc points to the zero page`;
      assert.match(lastWords(path), new RegExp(place));
    });
  }
}
