// The long versions of the searches for false proofs and for crashes: `npm run hunt`, after a build.
//   PART...         permissions, c, pairs, prover, fuzz, faults; all of them if none is named
//   --programs N    how many of each kind to generate
//   --seed N        where the hunt in Viper and Chalice starts
//   --verifier CMD  the command that this hunt tests, if not this build
//   --peer COMMAND  also compares mutants with that verifier; see mutants.ts
//   --from FOLDER   takes further programs to mutate and to fuzz with from there

import { parseArgs } from "node:util";
import { run } from "../shell.ts";
import { plantFaults } from "./faults.ts";
import { HARNESSES } from "./harnesses.ts";
import { compareMutants } from "./mutants.ts";
import { huntFalseProofs } from "./permissions.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    programs: { type: "string", default: "20000" },
    seed: { type: "string", default: "0" },
    verifier: { type: "string", default: "node pkg/cli/main.js" },
    peer: { type: "string" },
    from: { type: "string", multiple: true, default: [] },
  },
});
const isWanted = (part: string) =>
  positionals.includes(part) || (positionals.length === 0 && !values.peer);

process.env.HEAPLIGHT_PROGRAMS = values.programs;
process.env.PROPTEST_CASES = values.programs;
process.env.HEAPLIGHT_FOLDERS = JSON.stringify(values.from);

if (isWanted("permissions")) {
  huntFalseProofs(values.verifier, Number(values.programs), Number(values.seed));
}
for (const part of ["c", "pairs", "prover"] as const) {
  if (!isWanted(part)) continue;
  run(
    "cargo",
    "test",
    "--profile",
    "quick",
    "--workspace",
    ...HARNESSES[part],
    "--",
    "--nocapture",
  );
}
if (isWanted("fuzz")) run("node", "--import", "tsx", "tests/fuzz.test.ts");
if (values.peer) compareMutants(values.peer, Number(values.programs));
if (isWanted("faults")) plantFaults();
