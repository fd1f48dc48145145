// The user's choices of refinements. They are part of the request, and so of the link.

import { computed } from "@preact/signals";
import type { Choice, StepName } from "../../generated/types.ts";
import { mainRun, request, setChoices } from "../../state/workspace.ts";

/** With this among the choices, each refinement waits for one of its own. */
const ASK: Choice = {
  at: { span: { start: 0, end: 0 }, kind: "start", occurrence: 0 },
  value: "ask",
};

export const isAsking = computed(() =>
  request.value.choices.some(({ value }) => value === ASK.value),
);
export const picks = computed(() =>
  request.value.choices.filter(({ value }) => value !== ASK.value),
);

export function setAsking(asks: boolean): void {
  rerunToEnd(asks ? [ASK] : []);
}

/** Later choices were made for paths that may no longer arise, so they go. */
export function choose(at: StepName, value: string): void {
  const { choices } = request.value;
  const isHere = (other: StepName) =>
    other.span.start === at.span.start &&
    other.kind === at.kind &&
    other.occurrence === at.occurrence;
  const index = choices.findIndex((choice) => isHere(choice.at));
  rerunToEnd([...(index < 0 ? choices : choices.slice(0, index)), { at, value }]);
}

export function undo(): void {
  rerunToEnd(request.value.choices.slice(0, -1));
}

/** Goes to where the new run waits, or else to its verdict. */
function rerunToEnd(choices: Choice[]): void {
  setChoices(choices);
  const started = mainRun.request.value;
  const dispose = mainRun.isFinished.subscribe((isFinished) => {
    if (!isFinished) return;
    queueMicrotask(dispose);
    if (mainRun.request.peek() === started)
      mainRun.go({ to: (mainRun.status.peek()?.steps ?? 1) - 1 });
  });
}
