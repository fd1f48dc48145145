import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Report } from "../../www/generated/types.ts";
import { readExamples } from "../examples.ts";
import { percentile, print } from "./figures.ts";
import {
  branches,
  cFunctions,
  chunks,
  cLines,
  members,
  methodsForZ3,
  statements,
} from "./inputs.ts";

const FOLDER = "target/benchmark";

function write(name: string, text: string): string {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${FOLDER}/${name}`, text);
  return `${FOLDER}/${name}`;
}

function reportsOf(...args: string[]): Report[] {
  const command = ["pkg/cli/main.js", ...args, "--json", "--timeout", "30"];
  const { stdout } = spawnSync("node", command, { encoding: "utf8" });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function growth(what: string, size: number, [small, large]: (Report | undefined)[]): void {
  const time = (report?: Report) =>
    `${report?.stats.ms} ms${report?.verdict === "verified" ? "" : ` (${report?.verdict})`}`;
  const ratio = ((large?.stats.ms ?? 0) / (small?.stats.ms ?? 0)).toFixed(1);
  print(`${what}, ${size} and ${10 * size}`, `${time(small)}, ${time(large)}: ${ratio}x`);
}

const examples = readExamples().filter(({ paths, flags }) => paths.length === 1 && !flags.length);
for (const [extension, engine] of [
  ["vpr", "symex"],
  ["vpr", "vcg"],
  ["chalice", "symex"],
  ["chalice", "vcg"],
  ["c", "cegar"],
] as const) {
  const files = examples
    .flatMap(({ paths }) => paths)
    .filter((path) => path.endsWith(`.${extension}`));
  if (files.length === 0) continue;
  // The first round warms the compiler up.
  const reports = reportsOf(
    "check",
    ...(engine === "vcg" ? ["--engine=vcg"] : []),
    ...files,
    ...files,
  );
  const times = reports.slice(files.length).map(({ stats }) => stats.ms);
  print(
    `${engine}, ${files.length} .${extension} examples: median, slowest`,
    `${percentile(times, 0.5)} ms, ${percentile(times, 1)} ms`,
  );
}

for (const [engine, scale] of Object.entries({ symex: 10, vcg: 2 })) {
  for (const [what, generate, unit] of [
    ["members", members, 10],
    ["statements", statements, 30],
    ["chunks", chunks, 3],
    ["branches", branches, 2],
  ] as const) {
    const size = scale * unit;
    const files = [size, 10 * size].map((count) => write(`${what}${count}.vpr`, generate(count)));
    growth(
      `${engine}, ${what}`,
      size,
      reportsOf("check", `--engine=${engine}`, ...files, ...files).slice(2),
    );
  }
}

const programs = [300, 3000].map((count) => write(`lines${count}.c`, cLines(count)));
growth("cegar, lines", 300, reportsOf("check", ...programs, ...programs).slice(2));

const pairs = [50, 500].flatMap((count) =>
  reportsOf(
    "equiv",
    write("old.c", cFunctions(count, false)),
    write("new.c", cFunctions(count, true)),
  ),
);
growth("equiv from a cold start, functions", 50, pairs);

const shared = write("shared.vpr", methodsForZ3(5000));
const [alone, together] = ["1", "2"].map((jobs) => reportsOf("check", "--jobs", jobs, shared)[0]);
print(
  "5,000 members that need Z3, with one job and with two",
  `${alone?.stats.ms} ms, ${together?.stats.ms} ms`,
);
