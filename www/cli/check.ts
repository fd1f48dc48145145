// Verifies files on a pool of workers, and hands on their results in the order given.

import { Worker } from "node:worker_threads";
import type { Options, Report, ReportedDiagnostic, Request, Span } from "../generated/types.ts";
import {
  describeError,
  failedMembers,
  type Job,
  NO_STATISTICS,
  type Progress,
} from "../worker/protocol.ts";
import { type Environment, PATIENCE_SECONDS } from "../worker/supervisor.ts";
import { Team } from "../worker/team.ts";
import { compileZ3 } from "../z3/node.ts";
import { type Case, readCase } from "./tasks.ts";

export interface Settings {
  module: WebAssembly.Module;
  options: Options;
  print: NonNullable<Job["print"]>;
  wantsHarness?: boolean;
  jobs: number;
  timeoutSeconds?: number;
}

export type Result = NonNullable<Progress["printed"]> & {
  /** What was run, and the places of the members that failed. */
  request?: Request;
  failed?: Span[];
};

/** Enough for programs at the nesting limit. */
const STACK_MEBIBYTES = 256;

const spawn: Environment["spawn"] = (listen) => {
  const worker = new Worker(new URL("./worker.js", import.meta.url), {
    resourceLimits: { stackSizeMb: STACK_MEBIBYTES },
  });
  worker.on("message", listen);
  worker.on("error", (error) => listen({ kind: "crash", message: describeError(error) }));
  return { post: (command) => worker.postMessage(command), terminate: () => worker.terminate() };
};

export function environmentOf({ module, timeoutSeconds }: Settings): Environment {
  let z3: Promise<WebAssembly.Module> | undefined;
  return {
    spawn,
    timeoutSeconds,
    patienceSeconds: timeoutSeconds ? undefined : PATIENCE_SECONDS,
    buildFor: () => "whole",
    loadBuild: async () => module,
    loadZ3: () => (z3 ??= compileZ3()),
  };
}

/** Each case is one file, or the two files of a comparison. */
export async function checkAll(
  cases: string[][],
  settings: Settings,
  emit: (result: Result) => void,
): Promise<void> {
  const environment = environmentOf(settings);
  const teams = Math.min(settings.jobs, cases.length);
  const waiting = cases.entries();
  const finished = new Map<number, Result>();
  let emitted = 0;

  const work = async () => {
    const team = new Team(environment, Math.floor(settings.jobs / teams) - 1);
    for (const [index, files] of waiting) {
      finished.set(index, await check(team, files, settings));
      for (let next = finished.get(emitted); next; next = finished.get(emitted)) {
        finished.delete(emitted++);
        emit(next);
      }
    }
    team.dismiss();
  };
  await Promise.all(Array.from({ length: teams }, work));
}

async function check(team: Team, files: string[], settings: Settings): Promise<Result> {
  const blank = blankReport(files[0] ?? "");
  let given: Case;
  try {
    given = readCase(files, settings.options);
  } catch (error) {
    const message = describeError(error);
    const errors = [{ id: "file.unreadable", line: 1, column: 1, message }];
    return { report: { ...blank, verdict: "rejected", errors }, excerpts: `error: ${message}\n` };
  }
  const { request, unasked } = given;
  if (!request) return { report: { ...blank, reason: unasked.join(" ") }, excerpts: "" };
  const { status, printed, milliseconds } = await new Promise<Progress>((resolve) => {
    team.start(
      { request, print: settings.print, wantsHarness: settings.wantsHarness },
      (progress) => {
        if (progress.status.phase === "finished") resolve(progress);
      },
    );
  });
  // If the worker was lost, what it last printed is older than the status.
  const { report, excerpts } = printed ?? { report: blank, excerpts: "" };
  const { verdict, reason } = status.outcome;
  const stats = { ...report.stats, ms: Number(milliseconds.toFixed(1)) };
  const warnings = unasked.map((message) => ({ id: "task.unasked", line: 1, column: 1, message }));
  return {
    report: {
      ...report,
      file: blank.file,
      verdict,
      reason: reason ?? undefined,
      errors: report.errors.map((error) => placed(error, report.file, blank.file)),
      warnings: [...warnings, ...report.warnings.map((it) => placed(it, report.file, blank.file))],
      stats,
    },
    request,
    failed: failedMembers(status.outcome),
    excerpts: unasked.map((message) => `warning: ${message}\n`).join("") + excerpts,
    harness: printed?.harness,
  };
}

/** A task's report is named after the task, so its diagnostics must name the program. */
function placed(diagnostic: ReportedDiagnostic, program: string, named: string) {
  return program === named ? diagnostic : { file: program, ...diagnostic };
}

function blankReport(file: string): Report {
  const stats = { ms: 0, ...NO_STATISTICS };
  return { file, verdict: "unknown", errors: [], warnings: [], stats };
}
