import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { heaplight, scratch, write } from "./command.ts";

const HEADING = "// begin fixed\nmethod m() returns (r: Int) ensures r > 0\n// end fixed\n";

test("a folder of submissions is graded", () => {
  mkdirSync(join(scratch, "class"));
  write("class/cheat.vpr", `${HEADING}{ assume false }`);
  write("class/right.vpr", `\uFEFF${HEADING}{ r := 1 }`.replaceAll("\n", "\r\n"));
  write("class/wrong.vpr", `${HEADING}{ r := 0 }`);
  const command = [
    "check",
    "--exercise",
    write("task.vpr", `${HEADING}{}`),
    join(scratch, "class"),
  ];
  const { stdout, status } = heaplight(...command, "--json");
  const grades = stdout.trim().split("\n");
  assert.deepEqual(
    grades.map((line) => JSON.parse(line)).map(({ solved, verdict }) => [solved, verdict]),
    [
      [false, "verified"],
      [true, "verified"],
      [false, "failed"],
    ],
  );
  assert.equal(status, 1);
  assert.match(heaplight(...command).stdout, /line 4: `assume false`.*1 of 3 solved/s);
});

test("--explain says where a permission went", () => {
  const text = "field f: Int\nmethod m(x: Ref) requires acc(x.f) {\nexhale acc(x.f)\nx.f := 1 }";
  const { stdout, status } = heaplight("check", "--explain", write("lost.vpr", text));
  assert.match(stdout, /lost\.vpr:4: Missing: `acc\(x\.f\)`\.\n {2}It was given up .* on line 3/);
  assert.equal(status, 1);
});
