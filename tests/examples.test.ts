// Each example in the gallery gives the result that it states.

import assert from "node:assert/strict";
import test from "node:test";
import { type ExampleFile, readExamples } from "../scripts/examples.ts";
import { reportsOf } from "./command.ts";

/** Examples with the same options share a process. */
const batches = new Map<string, ExampleFile[]>();
for (const example of readExamples()) {
  const key = (example.paths.length === 2 ? example.paths : example.flags).join(" ");
  batches.set(key, [...(batches.get(key) ?? []), example]);
}

for (const examples of batches.values()) {
  const command = examples[0]?.paths.length === 2 ? "equiv" : "check";
  const paths = examples.flatMap((example) => example.paths);
  const reports = reportsOf(command, "--audit", ...(examples[0]?.flags ?? []), ...paths);
  for (const [index, { paths, expected, errors }] of examples.entries()) {
    test(`${paths[0]} is ${expected}`, () => {
      const report = reports[index];
      assert.equal(report?.verdict, expected, report?.reason);
      if (command === "equiv") return;
      assert.deepEqual(
        report?.errors.map(({ id, line }) => `${id}@${line}`).sort(),
        errors.toSorted(),
      );
    });
  }
}
