#!/usr/bin/env node

import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { styleText } from "node:util";
import { version } from "../../package.json";
import { completeOptions, encodeLink, engineOf, initSync } from "../../pkg/heaplight.js";
import type { Options, Report, Verdict } from "../generated/types.ts";
import { describeError } from "../worker/protocol.ts";
import { type Flags, numberOf, optionsOf, parseArguments, USAGE } from "./arguments.ts";
import { checkAll, type Result, type Settings } from "./check.ts";
import { compare } from "./compare.ts";
import { Examiner } from "./course.ts";
import { gradeExercise, gradeSheet, linkToSheet } from "./grading.ts";
import { readPortableRequest } from "./projects.ts";
import { addressOf, DEFAULT_PORT, serve } from "./serve.ts";

const EXIT_STATUS: Record<Verdict, number> = { verified: 0, failed: 1, unknown: 2, rejected: 3 };
const COLOURS = { verified: "green", failed: "red", unknown: "yellow", rejected: "red" } as const;

/** A path in the package, from this script's place in `pkg/cli/`. */
function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

function load(flags: Flags): { module: WebAssembly.Module; options: Options } {
  const module = new WebAssembly.Module(readFileSync(packagePath("pkg/heaplight_bg.wasm")));
  initSync({ module });
  try {
    return { module, options: completeOptions(optionsOf(flags)) };
  } catch (error) {
    throw new Error(describeError(error).replace(/.*unknown variant/, "Unknown option value"));
  }
}

/** Each worker has a Z3 of its own, which may fill 2 GiB. */
function affordableJobs(): number {
  return Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / 2 ** 31), 8));
}

function settingsOf(flags: Flags, hasColours: boolean): Settings {
  return {
    ...load(flags),
    print: flags.json ? "json" : hasColours ? "colour" : "plain",
    wantsHarness: flags.harness,
    jobs: numberOf(flags, "jobs") ?? affordableJobs(),
    timeoutSeconds: numberOf(flags, "timeout"),
  };
}

async function check(cases: string[][], flags: Flags): Promise<number> {
  const hasColours = process.stdout.isTTY && process.stdout.hasColors();
  const settings = settingsOf(flags, hasColours);
  const examiner = flags.explain ? new Examiner(settings) : undefined;
  let status = 0;
  // Each file's explanation comes straight after its report.
  let printed = Promise.resolve();
  await checkAll(cases, settings, (result) => {
    status = Math.max(status, EXIT_STATUS[result.report.verdict]);
    printed = printed.then(() => print(result, settings, examiner));
  });
  await printed;
  examiner?.dismiss();
  return status;
}

async function print(result: Result, settings: Settings, examiner?: Examiner): Promise<void> {
  const { report, excerpts, request, failed = [] } = result;
  const isJson = settings.print === "json";
  if (!isJson) console.log(excerpts + summarise(report, settings.print === "colour"));
  if (result.harness) {
    const path = join(dirname(report.errors[0]?.file ?? report.file), result.harness.name);
    writeFileSync(path, result.harness.text);
    if (!isJson) console.log(`Wrote ${path}. In its folder, run:\n  ${result.harness.command}`);
  }
  const isDiagnosed = examiner && request && report.verdict === "failed";
  const diagnoses = isDiagnosed ? await examiner.diagnose(request, failed) : undefined;
  if (isJson) {
    const hasRun = diagnoses?.some(({ firstStep }) => firstStep !== null);
    const diagnosis = diagnoses && (hasRun ? "run" : "proof");
    const findings = diagnoses?.map(({ headline, sentence }) => `${headline} ${sentence}`);
    console.log(JSON.stringify({ ...report, diagnosis, findings }));
  } else if (examiner && request && report.verdict !== "rejected") {
    for (const line of await examiner.explain(request, diagnoses ?? [])) console.log(line);
  }
}

function summarise(report: Report, hasColours: boolean): string {
  const { file, verdict, reason, errors, stats, checks = [] } = report;
  const word = hasColours ? styleText(["bold", COLOURS[verdict]], verdict) : verdict;
  const count = errors.length > 0 ? `${errors.length} error${errors.length > 1 ? "s" : ""}, ` : "";
  const details = checks.length > 1 ? checks.map(({ sentence }) => sentence).join(" ") : "";
  const cause = details ? reason?.replace(/\.$/, "") : reason;
  const ending = [cause, details].filter(Boolean).map((text) => `. ${text}`);
  return `${file}: ${word} (${count}${Math.ceil(stats.ms)} ms)${ending.join("")}`;
}

async function link(files: string[], flags: Flags): Promise<string> {
  const [first = ""] = files;
  if (/\.md$/i.test(first)) return linkToSheet(first, settingsOf(flags, false));
  const request = readPortableRequest(files, load(flags).options);
  if (!engineOf(request)) {
    throw new Error("A link holds one Viper, Chalice or C file, or two C files.");
  }
  return encodeLink({ request, step: null, view: {} });
}

async function main(): Promise<number | undefined> {
  const { values: flags, positionals } = parseArguments(process.argv.slice(2));
  const [command, ...files] = positionals;
  const base = flags.base ?? addressOf(DEFAULT_PORT);
  if (flags.help || flags.version) {
    console.log(flags.help ? USAGE : version);
  } else if (command === "check" && files.length > 0 && flags.exercise !== undefined) {
    return (await gradeExercise(flags.exercise, files, settingsOf(flags, false))) ? 0 : 1;
  } else if (command === "check" && files.length > 0) {
    return check(
      files.map((file) => [file]),
      flags,
    );
  } else if (command === "equiv" && files.length === 2) {
    return check([files], flags);
  } else if (command === "compare" && files.length > 0) {
    const isComplete = await compare(files, settingsOf(flags, false), flags.json ?? false);
    return isComplete ? 0 : EXIT_STATUS.unknown;
  } else if (command === "link" && files.length > 0) {
    console.log(`${base}#${await link(files, flags)}`);
  } else if (command === "grade" && files.length > 1) {
    return (await gradeSheet(files, settingsOf(flags, false), { base, csv: flags.csv })) ? 0 : 1;
  } else if (command === "serve" && files.length === 0) {
    const address = await serve(packagePath("dist"), numberOf(flags, "port") ?? DEFAULT_PORT);
    console.log(`Heaplight is at ${address}`);
  } else {
    console.error(USAGE);
    return EXIT_STATUS.rejected;
  }
  return undefined;
}

// A reader such as `head` may close the pipe before every file has a verdict.
process.stdout.on("error", () => process.exit(EXIT_STATUS.unknown));

try {
  process.exitCode = await main();
} catch (error) {
  console.error(`heaplight: ${describeError(error)}`);
  process.exitCode = EXIT_STATUS.rejected;
}
