// The view of a check of one program with threads. It draws the lanes that a comparison draws.

import { useAnswer } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Prose } from "../../ui/Prose.tsx";
import type { Tab } from "../index.ts";
import { Lanes } from "./Lanes.tsx";
import "./equiv.css";

function Schedule({ run }: { run: Run }) {
  const place = run.place.value;
  const step = useAnswer(run, "schedules", place && { step: place.id })?.answer;
  if (!step) return null;
  return (
    <>
      <div class={`narration ${step.hasFailed ? "failed" : ""}`}>
        <div class="narration-place">{step.title}</div>
        <p aria-live="polite">
          <Prose text={step.narration} />
        </p>
      </div>
      {step.schedule && (
        <div class="equiv">
          <Lanes
            run={run}
            schedule={step.schedule}
            title="The schedule"
            tools={<span>Time runs down</span>}
            happened={step.happened}
          />
        </div>
      )}
    </>
  );
}

export const tabs: Tab[] = [{ id: "schedule", title: "Schedule", View: Schedule }];
