import { useAnnotations } from "../editor/annotations.ts";
import type { Run } from "../run/run.ts";
import { Panel } from "../ui/controls.tsx";
import { Formulas } from "./Clues.tsx";
import { useSettledAnswer } from "./settled.ts";

/** The facts that a step's proofs needed. Their lines are marked in the source. */
export function Reasons({ run, step }: { run: Run; step: number }) {
  const supports = useSettledAnswer(run, { support: step });
  useAnnotations(supports, (shown = []) =>
    shown.flatMap(({ facts }) => facts.map(({ span }) => ({ span, mark: "needed-fact" }))),
  );
  if (!supports?.length) return null;
  return (
    <Panel title="Why it holds">
      {supports.map(({ goal, facts }, index) => (
        <div key={index} class="support">
          <p>
            <code>{goal}</code> {facts.length > 0 ? "follows from" : "needs no path condition."}
          </p>
          <Formulas clues={facts} />
        </div>
      ))}
    </Panel>
  );
}
