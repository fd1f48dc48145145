import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import type { Report } from "../www/generated/types.ts";

export const scratch = mkdtempSync(join(tmpdir(), "heaplight-"));
after(() => rmSync(scratch, { recursive: true, maxRetries: 5 }));

/** Writes a file for the rest of the test file, and returns its path. */
export function write(name: string, content: string | Uint8Array): string {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

export function heaplight(...args: string[]) {
  return spawnSync("node", ["pkg/cli/main.js", ...args], { encoding: "utf8" });
}

export function reportsOf(...args: string[]): Report[] {
  const { stdout, stderr } = heaplight(...args, "--json");
  if (stderr) throw new Error(stderr);
  return stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}
