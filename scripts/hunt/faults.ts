// Plants one soundness fault at a time in a copy of the project, to show that a harness catches it.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { HARNESSES } from "./harnesses.ts";

const COPY = "target/faults";

interface Fault {
  what: string;
  harness: keyof typeof HARNESSES;
  file: string;
  right: string;
  wrong: string;
}

export const FAULTS: Fault[] = [
  {
    what: "Two halves of a field are taken to be for different objects",
    harness: "permissions",
    file: "src/permissions/symex/src/path/heap/separation.rs",
    right: "terms.less_equal(terms.add(amounts[0], amounts[1])",
    wrong: "terms.less(terms.add(amounts[0], amounts[1])",
  },
  {
    what: "VC generation gives away any amount of what it holds a part of",
    harness: "permissions",
    file: "src/permissions/vcgen/src/encode/heap.rs",
    right: "self.terms.less_equal(share.amount, held)",
    wrong: "self.is_positive(held)",
  },
  {
    what: "The Prover takes every derived bound to be strict",
    harness: "prover",
    file: "src/solver/src/knowledge/arithmetic.rs",
    right: "strict: self.strict || upper.strict",
    wrong: "strict: true",
  },
  {
    what: "C converts operands of one width to the signed type",
    harness: "c",
    file: "src/c/front/src/lower/arithmetic.rs",
    right: "(scalar.bits, !scalar.signed)",
    wrong: "(scalar.bits, scalar.signed)",
  },
  {
    what: "The circuit for a signed shift fills with zeros",
    harness: "c",
    file: "src/solver/src/bits/blaster.rs",
    right: "right, top(signed))",
    wrong: "right, top(signed && false))",
  },
  {
    what: "A cached proof outlives a change to what its callees depend on",
    harness: "cache",
    file: "src/permissions/semantics/src/dependencies.rs",
    right: "reached.extend(&self.interfaces[next].uses)",
    wrong: "reached.insert(next)",
  },
];

export function plantFaults(): void {
  for (const part of ["Cargo.toml", "Cargo.lock", "package.json", "src", "examples", "www"]) {
    cpSync(part, join(COPY, part), { recursive: true });
  }
  const packages = join(COPY, "node_modules");
  if (!existsSync(packages)) symlinkSync(resolve("node_modules"), packages);
  for (const fault of FAULTS) {
    const outcome = tryFault(fault);
    console.log(`${outcome}: ${fault.what}`);
    if (outcome !== "caught") process.exitCode = 1;
  }
}

function tryFault({ harness, file, right, wrong }: Fault): string {
  const text = readFileSync(file, "utf8");
  writeFileSync(join(COPY, file), text.replace(right, wrong));
  const { status, stdout } = spawnSync("cargo", ["test", "--workspace", ...HARNESSES[harness]], {
    cwd: COPY,
    env: { ...process.env, HEAPLIGHT_PROGRAMS: "2000", PROPTEST_CASES: "2000" },
    encoding: "utf8",
  });
  writeFileSync(join(COPY, file), text);
  if (stdout.includes("test result: FAILED")) return "caught";
  return status === 0 ? "MISSED" : "NOT BUILT";
}
