import { signal } from "@preact/signals";
import type { StepView } from "../../generated/types.ts";
import { useAnswer } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";

/** Whether snapshots, and the facts about them, are shown. */
export const showsBookkeeping = signal(false);

/** The view of the step that the run's timeline is at. */
export function useStep(run: Run): { id: number; step: StepView } | undefined {
  const place = run.place.value;
  const latest = useAnswer(run, "symex", place && { step: place.id });
  return latest?.answer ? { id: latest.query.step, step: latest.answer } : undefined;
}
