import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { setView } from "../../state/workspace.ts";
import { Automaton } from "./Automaton.tsx";
import { Graph } from "./Graph.tsx";
import { StepNarration, useStep } from "./step.tsx";

/** The tab that says more about a kind of step, and the words that lead there. */
const DETAILS: Record<string, [tab: string, label: string]> = {
  path: ["refinement", "Show the prefixes"],
  refinement: ["refinement", "Show the prefixes"],
  run: ["result", "Show the values"],
  verdict: ["result", "Show the result"],
};

export function Explore({ run }: { run: Run }) {
  const place = run.place.value;
  const step = useStep(run);
  const automaton = useInspection(run, "cegar", place && { automaton: place.id });
  const graph = useInspection(run, "cegar", place && { graph: place.id });
  const [tab, label] = DETAILS[place?.name.kind ?? ""] ?? [];
  if (!step) return null;
  return (
    <>
      <StepNarration step={step}>
        {tab && (
          <button type="button" class="text-button" onClick={() => setView("tab", tab)}>
            {label}
          </button>
        )}
      </StepNarration>
      <div class="diagrams">
        {automaton && <Automaton run={run} view={automaton} />}
        {graph && <Graph view={graph} onVisit={(to) => run.go({ to })} />}
      </div>
    </>
  );
}
