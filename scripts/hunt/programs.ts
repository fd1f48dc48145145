import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readProgram } from "../../www/cli/programs.ts";
import type { Program } from "../../www/generated/types.ts";

const LONGEST = 8000;

/** The short programs of the examples, of the crates' tests and of the folders that were named. */
export function seedPrograms(ending: RegExp): Program[] {
  const folders: string[] = JSON.parse(process.env.HEAPLIGHT_FOLDERS ?? "[]");
  const paths = ["examples", "src", ...folders].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  );
  const programs = paths
    .filter((path) => ending.test(path))
    .sort()
    .map(readProgram);
  return programs.filter(({ text }) => text.length <= LONGEST);
}

/** Seeded, so that a finding can be repeated. */
export class Dice {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  below(bound: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }
}
