import assert from "node:assert/strict";
import test from "node:test";
import { heaplight, reportsOf, write } from "./command.ts";

const check = (formula: string) => `CHECK( init(main()), LTL(${formula}) )\r\n`;
const reach = write("reach.prp", check("G ! call(reach_error())"));
const ends = write("ends.prp", check("F end"));
const program = write(
  "word.c",
  "void reach_error(void);\nint main(void) {\n  if (sizeof(long) == 4) reach_error();\n}\n",
);

function task(model: string, ...properties: string[]): string {
  const listed = properties.map((name) => `  - property_file: ${name}.prp\n`).join("");
  const text = `format_version: '2.0'\ninput_files: 'word.c'\nproperties:\n${listed}`;
  return write("task.yml", `${text}options:\n  language: C\n  data_model: ${model}\n`);
}

test("a task gives the program, its data model and its properties", () => {
  assert.equal(reportsOf("check", task("LP64", "reach"))[0]?.verdict, "verified");
  const path = task("ILP32", "reach");
  const [report] = reportsOf("check", path);
  assert.deepEqual([report?.file, report?.verdict], [path, "failed"]);
  assert.deepEqual([report?.errors[0]?.file, report?.errors[0]?.line], [program, 3]);
});

test("a property that cannot be checked is named", () => {
  const [some] = reportsOf("check", task("LP64", "reach", "ends"));
  assert.match(some?.warnings[0]?.message ?? "", /ends\.prp/);
  const [none] = reportsOf("check", task("LP64", "ends"));
  assert.equal(none?.verdict, "unknown");
  assert.match(none?.reason ?? "", /ends\.prp/);
  assert.match(heaplight("check", "--property", ends, program).stderr, /ends\.prp/);
});

test("a property file asks its question alone", () => {
  const sum = write("sum.c", "int main(void) {\n  int x = 2147483647;\n  return x + 1;\n}\n");
  const overflow = write("overflow.prp", check("G ! overflow"));
  assert.equal(reportsOf("check", "--property", reach, sum)[0]?.verdict, "verified");
  assert.equal(reportsOf("check", "--property", overflow, sum)[0]?.verdict, "failed");
});

test("a file that is no task is rejected", () => {
  for (const text of ["", "a: [", "format_version: '2.0'\nproperties: 3"]) {
    assert.equal(reportsOf("check", write("bad.yml", text))[0]?.verdict, "rejected", text);
  }
});
