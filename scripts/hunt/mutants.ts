// Damages verified Viper programs, and asks another verifier about each mutant that still verifies.
// The peer reads paths from its input, and prints for each a line that starts with its verdict.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import type { Report } from "../../www/generated/types.ts";
import { Dice, seedPrograms } from "./programs.ts";

const FOLDER = "target/mutants";

const COMMENT = /\/\/[^\n]*|\/\*.*?\*\//gs;

const MUTATIONS: [RegExp, string][] = [
  [/&&\s*(acc\([^()]*\)|[\w.]+ *[<>=!]=? *[\w.]+)(?=\s*(&&|$))/gm, ""],
  [/^\s*(requires|invariant|ensures) [^{}\n]*$/gm, ""],
  [/^\s*(fold|unfold|inhale|package|apply) [^{}\n]*$/gm, ""],
  [/ <= /g, " < "],
  [/ < /g, " <= "],
  [/ >= /g, " > "],
  [/ > /g, " >= "],
  [/ == /g, " != "],
  [/ \+ 1\b/g, " + 2"],
  [/(?<=[=<>] )0\b/g, "1"],
  [/\b1\/2\b/g, "1/3"],
  [/(?<=acc\([\w.]+)\)/g, ", 1/2)"],
  [/\bold\(/g, "("],
  [/^(?=\s*([\w.]+ :=|assert|exhale|fold|unfold|apply) )/gm, "assert false\n"],
];

function mutate(text: string, dice: Dice): string | undefined {
  const [pattern, replacement] = dice.pick(MUTATIONS);
  const places = [...text.matchAll(pattern)];
  if (places.length === 0) return undefined;
  const { 0: found, index } = dice.pick(places);
  return text.slice(0, index) + replacement + text.slice(index + found.length);
}

function verifiedAmong(paths: string[], ...flags: string[]): string[] {
  const command = ["pkg/cli/main.js", "check", "--json", "--timeout", "5", ...flags, ...paths];
  const { stdout } = spawnSync("node", command, { encoding: "utf8", maxBuffer: 2 ** 28 });
  const reports = stdout
    .trim()
    .split("\n")
    .map((line): Report => JSON.parse(line));
  return reports.filter(({ verdict }) => verdict === "verified").map(({ file }) => file);
}

function writeMutants(count: number): string[] {
  const programs = seedPrograms(/\.(vpr|sil)$/);
  const verified = new Set(verifiedAmong(programs.map(({ name }) => name)));
  const originals = programs.filter(({ name }) => verified.has(name));
  const [mutants, dice] = [new Set<string>(), new Dice(0)];
  for (let attempt = 0; attempt < 100 * count && mutants.size < count; attempt++) {
    const { name, text } = dice.pick(originals);
    const mutant = mutate(text.replace(COMMENT, ""), dice);
    if (mutant) mutants.add(`// ${name}\n${mutant}`);
  }
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  return [...mutants].map((text, index) => {
    writeFileSync(`${FOLDER}/${index}.vpr`, text);
    return `${FOLDER}/${index}.vpr`;
  });
}

export function compareMutants(peer: string, count: number): void {
  const paths = writeMutants(count);
  const survivors = [
    ...new Set([...verifiedAmong(paths), ...verifiedAmong(paths, "--engine=vcg")]),
  ];
  const input = survivors.map((path) => `${path}\n`).join("");
  const answers = execFileSync(peer, { input, encoding: "utf8" }).split("\n");
  const disputes = survivors
    .map((path, index) => `${path}\t${answers[index]}`)
    .filter((line) => !line.includes("\tverified"));
  console.log(`${paths.length} mutants, ${survivors.length} verified by one engine or both`);
  console.log(`The peer does not verify ${disputes.length} of these\n${disputes.join("\n")}`);
  if (disputes.length > 0) process.exitCode = 1;
}
