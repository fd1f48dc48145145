// `check --explain` and `check --exercise`. Both need a run that keeps its steps.

import { readdirSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { decodeLink, engineOf, grade, probes } from "../../pkg/heaplight.js";
import { gradeRun } from "../course/grading.ts";
import type {
  Diagnosis,
  Doubt,
  Explanation,
  Fix,
  Grade,
  Outcome,
  Place,
  Request,
  Span,
} from "../generated/types.ts";
import { describeError } from "../worker/protocol.ts";
import { Supervisor } from "../worker/supervisor.ts";
import { environmentOf, type Settings } from "./check.ts";
import { readProgram } from "./programs.ts";

/** Runs one request after another on a worker, and asks about the latest. */
export class Examiner {
  private readonly supervisor: Supervisor;

  constructor(settings: Settings) {
    this.supervisor = new Supervisor(environmentOf(settings));
  }

  /** Looks for failing runs of the members at these places. Only contracts have a diagnosis. */
  async diagnose(request: Request, diagnose: Span[]): Promise<Diagnosis[] | undefined> {
    if (engineOf({ ...request, diagnose }) !== "diagnose") return undefined;
    await this.run({ ...request, diagnose });
    const reply = await this.supervisor.ask({ inspect: { diagnose: "diagnoses" } });
    const answer = reply && "diagnose" in reply ? reply.diagnose : undefined;
    return answer && "diagnoses" in answer ? answer.diagnoses : [];
  }

  /** The lines that follow a file's report. */
  async explain(request: Request, diagnoses: Diagnosis[]): Promise<string[]> {
    const { name, text } = request.programs[0] ?? { name: "", text: "" };
    const lineAt = (offset: number) =>
      Buffer.from(text).toString("utf8", 0, offset).split("\n").length;
    const lines = diagnoses.map(
      ({ span, headline, sentence }) => `${name}:${lineAt(span.start)}: ${headline} ${sentence}`,
    );
    if (engineOf(request) !== "symex") return lines;
    const { diagnostics } = await this.run(request);
    for (const [diagnostic, { span }] of diagnostics.entries()) {
      const place = (await this.supervisor.ask({ navigate: { diagnostic } })) as Place | null;
      const explanation = place && (await this.ask<Explanation>({ explanation: place.id }));
      if (!explanation) continue;
      const fixes = (await this.ask<Fix[]>({ fixes: place.id })) ?? [];
      lines.push(`${name}:${lineAt(span.start)}: ${explanation.headline}`);
      lines.push(...details(explanation, fixes).map((line) => `  ${line}`));
    }
    const doubts = (await this.ask<Doubt[]>("doubts")) ?? [];
    return [...lines, ...doubts.map(({ line, message }) => `${name}:${line}: warning: ${message}`)];
  }

  async grade(task: Request, file: string): Promise<Grade> {
    try {
      // Of two programs to compare, the student's is the new one.
      const request = { ...task, programs: task.programs.with(-1, readProgram(file)) };
      return await gradeRun({ engineOf, grade, probes }, task, request, async (variant) => ({
        verdict: (await this.run(variant)).verdict,
        doubts: () => this.ask<Doubt[]>("doubts"),
      }));
    } catch (error) {
      const breaches = [{ line: 1, message: describeError(error) }];
      return { solved: false, verdict: "rejected", breaches };
    }
  }

  dismiss(): void {
    this.supervisor.dismiss();
  }

  private run(request: Request): Promise<Outcome> {
    return new Promise((resolve) => {
      this.supervisor.start({ request }, ({ status }) => {
        if (status.phase === "finished") resolve(status.outcome);
      });
    });
  }

  private async ask<Answer>(
    symex: "doubts" | { explanation: number } | { fixes: number },
  ): Promise<Answer | undefined> {
    const reply = await this.supervisor.ask({ inspect: { symex } });
    return reply && "symex" in reply ? (Object.values(reply.symex)[0] as Answer) : undefined;
  }
}

function details({ clues, unprovenState }: Explanation, fixes: Fix[]): string[] {
  const values = unprovenState?.map(({ name, value }) => `${name} = ${value ?? "an object"}`);
  return [
    ...clues.map(({ text }) => text),
    ...(values?.length ? [`The proof cannot rule out: ${values.join(", ")}.`] : []),
    ...fixes.map(({ label }) => `Fix, verified again: ${label}.`),
  ];
}

/** The task is a file, or an exercise's link. Tells whether every submission is solved. */
export async function gradeAll(source: string, paths: string[], settings: Settings) {
  const task = readTask(source, settings);
  const ending = extname(task.programs[0]?.name ?? "");
  const files = paths.flatMap((path) => filesAt(path, ending));
  if (files.length === 0) throw new Error(`There is no \`${ending}\` file to grade.`);
  const examiner = new Examiner(settings);
  let solved = 0;
  for (const file of files) {
    const result = await examiner.grade(task, file);
    solved += Number(result.solved);
    const reasons = result.breaches.map(({ line, message }) => `\n  line ${line}: ${message}`);
    const text = `${file}: ${result.solved ? "solved" : `not solved (${result.verdict})`}`;
    console.log(
      settings.print === "json" ? JSON.stringify({ file, ...result }) : text + reasons.join(""),
    );
  }
  examiner.dismiss();
  if (settings.print !== "json") console.log(`${solved} of ${files.length} solved`);
  return solved === files.length;
}

function readTask(source: string, { options }: Settings): Request {
  const fragment = /#(v\d+\..*)$/.exec(source)?.[1];
  if (!fragment) return { programs: [readProgram(source)], options, choices: [] };
  const { request, view } = decodeLink(fragment);
  return view.exercise ? decodeLink(view.exercise).request : request;
}

function filesAt(path: string, ending: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" });
  return names
    .filter((name) => name.endsWith(ending))
    .map((name) => join(path, name))
    .sort();
}
