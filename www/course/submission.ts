import type { Doubt, Request, Submission, Verdict } from "../generated/types.ts";

/** A dead branch is no way around a proof, so only the doubts about a whole member count. */
export function submissionOf(request: Request, verdict: Verdict, doubts: Doubt[]): Submission {
  const unreached = doubts.filter(({ isTotal }) => isTotal).map(({ span }) => span);
  return { request, verdict, unreached };
}
