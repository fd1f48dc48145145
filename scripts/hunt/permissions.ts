// Hunts false proofs in Viper and Chalice, under each setting in turn. See src/permissions/hunt.

import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { run } from "../shell.ts";

const FOLDER = "target/hunt";

const SETTINGS = [
  ["viper"],
  ["viper", "--engine=vcg"],
  ["viper", "--no-compression"],
  ["viper", "--no-disjointness"],
  ["viper", "--conditional-chunks"],
  ["viper", "--branch-on-pure"],
  ["viper", "--join-branches"],
  ["viper", "--trust-termination"],
  ["chalice"],
  ["chalice", "--engine=vcg"],
  ["chalice", "--defaults", "--auto-fold", "--check-leaks"],
] as const;

/** `verifier` is a command that takes Heaplight's arguments, such as an older release. */
export function huntFalseProofs(verifier: string, programs: number, seed: number): void {
  run("cargo", "build", "--profile", "quick", "--package", "heaplight-hunt");
  rmSync(FOLDER, { recursive: true, force: true });
  const share = String(Math.ceil(programs / SETTINGS.length));
  for (const [index, [language, ...flags]] of SETTINGS.entries()) {
    console.log(language, ...flags);
    const command = [...verifier.split(" "), "check", "--json", "--timeout=2", ...flags];
    const ownSeed = String(seed * SETTINGS.length + index);
    const parameters = [language, ownSeed, share, FOLDER, ...command];
    const { status } = spawnSync("target/quick/heaplight-hunt", parameters, { stdio: "inherit" });
    if (status !== 0) process.exitCode = 1;
  }
}
