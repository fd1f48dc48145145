// Reads the gallery: the programs directly inside the folders of `examples/`. Each starts with
//
//   // Its title
//   // What it shows, on any number of lines.
//   // expect: failed
//   // options: --domain value
//
// where `options` may be left out. A comment `// error: ID` ends each line that has an error.
// `NAME.old.c` is compared with `NAME.new.c`, and holds the header of the pair.

import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { optionsOf, parseArguments } from "../www/cli/arguments.ts";
import { readProgram } from "../www/cli/programs.ts";
import type { Example } from "../www/gallery/example.ts";

/** The gallery's folders and their headings, in order. */
const GROUPS = {
  viper: "Separation logic in Viper",
  chalice: "Threads and locks in Chalice",
  c: "Abstraction refinement for C",
  equiv: "Equivalence of two C programs",
};

const DIRECTIVE = /^\/\/ (expect|options): .*\n/gm;
const ERROR_MARK = / *\/\/ error: (.*)$/gm;

export interface ExampleFile extends Example {
  paths: string[];
  flags: string[];
  /** As `ID@LINE`. */
  errors: string[];
}

export function readExamples(): ExampleFile[] {
  const folders = readdirSync("examples");
  const groups = Object.entries(GROUPS).filter(([folder]) => folders.includes(folder));
  return groups.flatMap(([folder, group]) =>
    readdirSync(join("examples", folder))
      .filter((name) => /\.(vpr|chalice|c)$/.test(name) && !name.endsWith(".new.c"))
      .sort()
      .map((name) => readExample(join("examples", folder, name), group)),
  );
}

/** Wraps a paragraph to the width of an editor on a laptop. */
function comment(paragraph: string, editors: number): string {
  const line = new RegExp(`(.{1,${editors === 1 ? 48 : 32}})(?: |$)`, "g");
  return paragraph.replace(line, "// $1\n");
}

function readExample(path: string, group: string): ExampleFile {
  const paths = [...new Set([path, path.replace(/\.old\.c$/, ".new.c")])];
  const programs = paths.map(readProgram);
  const text = programs[0]?.text ?? "";
  const directive = (name: string) => new RegExp(`^// ${name}: (.*)`, "m").exec(text)?.[1];
  const expected = directive("expect");
  if (!expected) throw new Error(`${path} lacks a line "// expect: VERDICT".`);
  const flags = directive("options")?.split(" ") ?? [];
  const header = /^(\/\/.*\n)*/.exec(text.replace(DIRECTIVE, ""))?.[0] ?? "";
  const [title = "", ...lines] = header.split("\n").map((line) => line.slice(2).trim());
  const summary = lines.join(" ").trim();
  // Both programs of a pair get the header, so that it is no difference between them.
  const shownHeader = comment(title, paths.length) + comment(summary, paths.length);
  const errors = text.split("\n").flatMap((line, index) => {
    const ids = [...line.matchAll(ERROR_MARK)].flatMap(([, ids = ""]) => ids.split(" "));
    return ids.map((id) => `${id}@${index + 1}`);
  });
  return {
    group,
    title,
    summary,
    expected,
    options: optionsOf(parseArguments(flags).values),
    programs: programs.map(({ name, text }) => ({
      name: basename(name).replace(/^\d+-/, ""),
      text: `${shownHeader}\n${text.replace(DIRECTIVE, "").replace(header, "").replace(ERROR_MARK, "").trimStart()}`,
    })),
    paths,
    flags,
    errors,
  };
}
