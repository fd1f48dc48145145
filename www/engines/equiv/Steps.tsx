import { useEffect } from "preact/hooks";
import { reveal, useAnnotations } from "../../editor/annotations.ts";
import { useAnswer, useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Prose } from "../../ui/Prose.tsx";
import { Bindings } from "./Bindings.tsx";
import { Lanes } from "./Lanes.tsx";
import { Mapping } from "./Mapping.tsx";
import { Pair } from "./Pair.tsx";

/** Follows the timeline: first the mapping, then each pair, then the witness. */
export function Steps({ run }: { run: Run }) {
  const place = run.place.value;
  const overview = useInspection(run, "equiv", "overview");
  const latest = useAnswer(run, "equiv", place && { step: place.id });
  const step = latest?.answer;
  const marked = step?.pair ? step.spans : undefined;
  useAnnotations(marked, (spans = []) => spans.map((span) => ({ span, line: "parts-here" })));
  useEffect(() => marked?.forEach(reveal), [marked]);
  if (!latest || !step) return null;

  const witness = overview?.witness ?? null;
  const isLast = latest.query.step + 1 === run.status.value?.steps;
  const hasFailed = isLast && run.status.value?.outcome.verdict === "failed";
  return (
    <>
      <div class={`narration ${hasFailed ? "failed" : ""}`}>
        <div class="narration-place">
          <Prose text={step.title} />
        </div>
        <p aria-live="polite">
          <Prose text={step.narration} />
        </p>
      </div>
      <div class="equiv">
        {witness && step.events !== null ? (
          <Lanes
            run={run}
            schedule={witness.schedule}
            title={`${witness.isCandidate ? "Candidate: a" : "A"} run of the ${witness.version} version`}
            tools={<Bindings values={witness.input} empty="no inputs" />}
            happened={step.events}
            ending={
              isLast && (
                <>
                  {witness.ending} <Bindings values={witness.output} empty="" />
                </>
              )
            }
          />
        ) : (
          step.mapping && (
            <Mapping run={run} mapping={step.mapping} witness={witness} step={latest.query.step} />
          )
        )}
        {step.pair && <Pair pair={step.pair} hasThreads={step.mapping?.hasThreads ?? false} />}
      </div>
    </>
  );
}
