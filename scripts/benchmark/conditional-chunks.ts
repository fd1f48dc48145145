// Sets conditional chunks against branching, after a build:
//   npx tsx scripts/benchmark/conditional-chunks.ts [FILE...]
// It runs methods with more and more conditional permissions, and then the given files.

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Report } from "../../www/generated/types.ts";

const ROUNDS = 2;

/** A method that gets and returns `count` fields, each under a condition of its own. */
function conditional(count: number): string {
  const each = (text: (n: number) => string, separator: string) =>
    Array.from({ length: count }, (_, n) => text(n)).join(separator);
  const claims = each((n) => `(b${n} ==> acc(f${n}))`, " && ");
  const method = `method m(${each((n) => `b${n}: bool`, ", ")}) requires ${claims} ensures ${claims}`;
  const path = `target/benchmark/conditional${count}.chalice`;
  mkdirSync("target/benchmark", { recursive: true });
  writeFileSync(path, `class C { ${each((n) => `var f${n}: int`, " ")} ${method} {} }`);
  return path;
}

/** The reports of the last round; the earlier ones warm up. */
function check(files: string[], flags: string[]): Report[] {
  const rounds = Array.from({ length: ROUNDS }, () => files).flat();
  const command = ["pkg/cli/main.js", "check", "--json", "--jobs=1", "--timeout=5", ...flags];
  const { stdout } = spawnSync("node", [...command, ...rounds], { encoding: "utf8" });
  const lines = stdout.trim().split("\n");
  return lines.slice(-files.length).map((line) => JSON.parse(line));
}

function summary(reports: Report[]): string {
  const total = (count: "paths" | "queries" | "z3_queries" | "ms") =>
    Math.round(reports.reduce((sum, { stats }) => sum + stats[count], 0));
  const verified = reports.filter(({ verdict }) => verdict === "verified").length;
  return [verified, total("paths"), total("queries"), total("z3_queries"), total("ms")].join(" | ");
}

const inputs = [5, 10, 20].map((count): [string, string[]] => [
  `${count} conditions`,
  [conditional(count)],
]);
const given = process.argv.slice(2);
if (given.length > 0) inputs.push([`${given.length} files`, given]);

console.log("| Input | Conditional chunks | Verified | Paths | Queries | To Z3 | ms |");
for (const [name, files] of inputs) {
  console.log(`| ${name} | off | ${summary(check(files, []))} |`);
  console.log(`| ${name} | on | ${summary(check(files, ["--conditional-chunks"]))} |`);
}
