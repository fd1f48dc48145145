import { parseArgs } from "node:util";
import { questionOf } from "./properties.ts";

export const USAGE = `Usage:
  heaplight check [options] FILE...      verify .vpr, .sil, .chalice, .c or .i files, or .yml tasks
  heaplight equiv [options] OLD.c NEW.c  compare two C programs
  heaplight compare [options] FOLDER     measure both engines on its Viper and Chalice files
  heaplight link [options] FILE [NEW.c]  print a share link
  heaplight link SHEET.md                check a sheet, and print the students' link
  heaplight grade SHEET.md FILE...       mark the files, folders or zips that a class handed in
  heaplight serve                        serve the page on this machine

Running:
  --json                 print one line of JSON per file
  --timeout SECONDS      give up on a file after this long
  --jobs N               use N workers (default: one for each core)
  --audit                send the prover's own answers to Z3 too
  --explain              say why each error occurs
  --exercise TASK        grade files, or folders of them, as answers to a task
  --csv FILE             where grade writes the marks and the feedback links

Viper and Chalice:
  --engine symex|vcg
  --trust-termination    assume that every function ends, as Viper does
  --no-compression  --no-disjointness  --conditional-chunks  --branch-on-pure
  --join-branches  --check-leaks  --defaults  --auto-fold

C:
  --property NAME|FILE.prp  ask only this: unreach-call, valid-memsafety, valid-memcleanup
                         or no-overflow; may be repeated
  --unchecked NAME       leave out one check: assertions, memory, leaks, division, shifts,
                         overflow or other; may be repeated
  --overflow check|wrap|ignore
                         signed overflow is an error, wraps, or is not asked about
  --harness              for a failing NAME.c, write NAME.harness.c, which gives GCC the inputs
  --domain auto|value|predicate
  --select none|shortest|longest|domain-best|domain-worst|narrow|wide|shallow|deep|random
  --data-model ILP32|LP64  --error-label NAME  --pure-externals
  --entry NAME           the function at which equiv compares
  --partial              equiv compares only the runs that end, from the initial state

Links and serving:
  --base URL             where the page is hosted
  --port N               the port to serve on

Exit status: 0 verified, 1 failed, 2 unknown, 3 rejected. The highest wins.`;

const flag = { type: "boolean" } as const;
const text = { type: "string" } as const;

const FLAGS = {
  help: { ...flag, short: "h" },
  version: flag,
  json: flag,
  timeout: text,
  jobs: text,
  base: text,
  port: text,
  audit: flag,
  explain: flag,
  exercise: text,
  csv: text,
  engine: text,
  "trust-termination": flag,
  "no-compression": flag,
  "no-disjointness": flag,
  "conditional-chunks": flag,
  "branch-on-pure": flag,
  "join-branches": flag,
  "check-leaks": flag,
  defaults: flag,
  "auto-fold": flag,
  harness: flag,
  domain: text,
  select: text,
  "data-model": text,
  "error-label": text,
  "pure-externals": flag,
  entry: text,
  property: { ...text, multiple: true },
  unchecked: { ...text, multiple: true },
  overflow: text,
  partial: flag,
} as const;

export type Flags = ReturnType<typeof parseArguments>["values"];

export function parseArguments(args: string[]) {
  return parseArgs({ args, options: FLAGS, allowPositionals: true });
}

/** The options that the flags set, for `completeOptions` to check and complete. */
export function optionsOf(flags: Flags): object {
  const question = questionOf(flags.property ?? []);
  const options = {
    audit: flags.audit,
    engine: flags.engine,
    techniques: {
      compression: !flags["no-compression"],
      disjointness: !flags["no-disjointness"],
      conditionalChunks: flags["conditional-chunks"] ?? false,
      branchOnPure: flags["branch-on-pure"] ?? false,
      joinBranches: flags["join-branches"] ?? false,
    },
    trustTermination: flags["trust-termination"],
    checkLeaks: flags["check-leaks"],
    defaults: flags.defaults,
    autoFold: flags["auto-fold"],
    domain: flags.domain,
    select: flags.select,
    dataModel: flags["data-model"],
    errorLabel: flags["error-label"] ?? question.errorLabel,
    properties: question.properties,
    unchecked: flags.unchecked,
    overflow: flags.overflow,
    pureExternals: flags["pure-externals"],
    entry: flags.entry,
    partial: flags.partial,
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

export function numberOf(flags: Flags, name: "timeout" | "jobs" | "port"): number | undefined {
  if (flags[name] === undefined) return undefined;
  const value = Number(flags[name]);
  const isValid = name === "timeout" ? value > 0 : Number.isInteger(value) && value > 0;
  if (isValid || (name === "port" && flags.port === "0")) return value;
  throw new Error(`--${name} takes a positive ${name === "timeout" ? "" : "whole "}number.`);
}
