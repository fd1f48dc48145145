// Gathers what the rule for exercises needs, in the page and on the command line alike.

import type { Doubt, EngineKind, Grade, Request, Submission, Verdict } from "../generated/types.ts";

export interface Rules {
  engineOf(request: Request): EngineKind | null;
  probes(task: Request, request: Request): Request[] | Promise<Request[]>;
  grade(task: Request, submission: Submission): Grade | Promise<Grade>;
}

export interface Examination {
  verdict: Verdict;
  /** Can be asked until the next run starts. Undefined if the solver gives no answer. */
  doubts(): Promise<Doubt[] | undefined>;
}

export async function gradeRun(
  rules: Rules,
  task: Request,
  request: Request,
  examine: (request: Request) => Promise<Examination>,
): Promise<Grade> {
  const doubts: (Doubt[] | undefined)[] = [];
  const verdictOf = async (variant: Request) => {
    const run = await examine(variant);
    const hasDoubts = run.verdict === "verified" && rules.engineOf(variant) === "symex";
    if (hasDoubts) doubts.push(await run.doubts());
    return run.verdict;
  };
  const own = await verdictOf(request);
  const probes: Verdict[] = [];
  if (own === "verified") {
    for (const probe of await rules.probes(task, request)) probes.push(await verdictOf(probe));
  }
  // A dead branch is no way around a proof, so only the doubts about a whole member count.
  const unreached = doubts.flat().flatMap((doubt) => (doubt?.isTotal ? [doubt.span] : []));
  const verdict = doubts.includes(undefined) ? "unknown" : own;
  return rules.grade(task, { request, verdict, unreached, probes });
}
