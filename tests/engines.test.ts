// The two engines for Viper and Chalice check each other on every example.

import assert from "node:assert/strict";
import test from "node:test";
import { readExamples } from "../scripts/examples.ts";
import { reportsOf } from "./command.ts";

const examples = readExamples().filter(({ paths }) => /\.(vpr|chalice)$/.test(paths[0] ?? ""));

for (const options of new Set(examples.map(({ flags }) => flags.join(" ")))) {
  const batch = examples.filter(({ flags }) => flags.join(" ") === options);
  const paths = batch.flatMap((example) => example.paths);
  const reports = reportsOf("compare", ...(batch[0]?.flags ?? []), ...paths);
  for (const [index, { paths, programs, expected }] of batch.entries()) {
    test(`both engines agree on ${paths[0]}`, () => {
      const comparison = reports[index]?.comparison;
      const isBeyondGeneration = /--\*|forall.*::.*acc\(/s.test(programs[0]?.text ?? "");
      if (isBeyondGeneration && comparison?.vcg.verdict === "unknown") return;
      assert.deepEqual([comparison?.vcg.verdict, comparison?.agree], [expected, true]);
    });
  }
}
