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
      assert.equal(comparison?.symex.verdict, expected);
      // Wands are all that VC generation may leave open.
      const vcg = programs[0]?.text.includes("--*") ? ["unknown", null] : [expected, true];
      assert.deepEqual([comparison?.vcg.verdict, comparison?.agree], vcg);
    });
  }
}
