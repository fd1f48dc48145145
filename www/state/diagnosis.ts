// After a verdict, a run of its own looks for concrete runs in which the failed members go wrong.

import { computed, effect, signal } from "@preact/signals";
import type { Diagnosis } from "../generated/types.ts";
import { Run } from "../run/run.ts";
import { failedMembers } from "../worker/protocol.ts";
import { engine, mainRun, setView, view } from "./workspace.ts";

/** While the user types, a verdict seldom stands this long. */
const PAUSE_MILLISECONDS = 150;

export const diagnosisRun = new Run(0, "withoutZ3");

/** Like the verdict, they stay until those of the next text arrive. */
export const diagnoses = signal<Diagnosis[]>([]);
export const hasFailingRun = computed(() => diagnoses.value.some((it) => it.firstStep !== null));

/** The run that the page's timeline plays. */
export const playedRun = computed(() =>
  hasFailingRun.value && view.value.tab === "run" ? diagnosisRun : mainRun,
);

export function playFrom(step: number): void {
  setView("tab", "run");
  diagnosisRun.go({ to: step });
}

const verdictOutcome = computed(() =>
  mainRun.isFinished.value ? mainRun.status.value?.outcome : undefined,
);

effect(() => {
  const outcome = verdictOutcome.value;
  const request = mainRun.request.peek();
  if (!mainRun.status.value) diagnoses.value = [];
  if (!outcome || !request) return;
  const isOfPermissions = engine.peek() === "symex" || engine.peek() === "vcg";
  const diagnose = isOfPermissions ? failedMembers(outcome) : [];
  if (diagnose.length === 0) {
    diagnoses.value = [];
    return;
  }
  let isWanted = true;
  const timer = setTimeout(async () => {
    if (!(await diagnosisRun.start({ ...request, diagnose }))) return;
    const found = await diagnosisRun.inspect("diagnose", "diagnoses");
    if (isWanted) diagnoses.value = found ?? [];
  }, PAUSE_MILLISECONDS);
  return () => {
    isWanted = false;
    clearTimeout(timer);
  };
});
