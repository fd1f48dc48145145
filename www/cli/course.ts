// `check --explain`, which needs a run that keeps its steps.

import { engineOf } from "../../pkg/heaplight.js";
import type {
  Diagnosis,
  Explanation,
  Fix,
  Outcome,
  Place,
  Request,
  Span,
} from "../generated/types.ts";
import { Supervisor } from "../worker/supervisor.ts";
import { environmentOf, type Settings } from "./check.ts";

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
    return lines;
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
    symex: { explanation: number } | { fixes: number },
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
