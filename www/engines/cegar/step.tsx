import type { ComponentChildren } from "preact";
import type { CegarStep } from "../../generated/types.ts";
import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Narration } from "../../ui/Narration.tsx";

/** The view of the step that the run's timeline is at. */
export function useStep(run: Run): CegarStep | undefined {
  const place = run.place.value;
  return useInspection(run, "cegar", place && { step: place.id }) ?? undefined;
}

export function StepNarration({
  step,
  children,
}: {
  step: CegarStep;
  children?: ComponentChildren;
}) {
  const { context, span, sentence, isFailure } = step;
  return (
    <Narration
      context={context}
      span={span}
      sentence={sentence}
      failure={isFailure ? sentence : null}
    >
      {children}
    </Narration>
  );
}

/** `1 state`, `1,200 states`. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
