import { Wrench } from "lucide-preact";
import { pointsAt, useAnnotations } from "../editor/annotations.ts";
import { replaceSpan } from "../editor/source.ts";
import type { Explanation, Fix } from "../generated/types.ts";
import { useAnswer } from "../run/hooks.ts";
import type { Run } from "../run/run.ts";
import { Panel } from "../ui/controls.tsx";
import { Prose } from "../ui/Prose.tsx";
import { Conjuncts, Formulas, UnprovenState } from "./Clues.tsx";
import { useSettledAnswer } from "./settled.ts";
import "./explain.css";

/** Why a step fails, and what would mend it. */
export function Failure({ run, step }: { run: Run; step: number }) {
  const latest = useAnswer(run, "symex", { explanation: step });
  const explanation = latest?.query.explanation === step ? latest.answer : null;
  const fixes = useSettledAnswer(run, { fixes: step }) ?? [];
  useAnnotations(explanation, (shown) =>
    (shown?.clues.slice(0, 1) ?? []).map(({ span }) => ({ span, line: "clue-line" })),
  );
  if (!explanation) return null;
  return (
    <section class="explanation" aria-label="Explanation">
      <div class="explanation-summary">
        <h2>
          <Prose text={explanation.headline} />
        </h2>
        {explanation.clues.map(({ text, span }) => (
          <p key={text} {...pointsAt(span)}>
            <Prose text={text} />
          </p>
        ))}
        {fixes.map((fix) => (
          <button key={fix.label} type="button" class="button fix" onClick={() => apply(fix)}>
            <Wrench />
            <span>
              <Prose text={fix.label} />
            </span>
            <span class="badge verified">re-verified</span>
          </button>
        ))}
      </div>
      <Ledger explanation={explanation} />
    </section>
  );
}

function Ledger({ explanation }: { explanation: Explanation }) {
  const { needed, held, known, unprovenState } = explanation;
  if (needed.length + held.length + known.length === 0 && !unprovenState) return null;
  return (
    <div class="ledger">
      <Panel title="Needed">
        <Conjuncts conjuncts={needed} />
      </Panel>
      <Panel title="Held and known">
        {held.length === 0 && <p class="empty">No permissions.</p>}
        <Formulas clues={[...held, ...known]} />
      </Panel>
      {unprovenState && (
        <Panel title="Where the proof is stuck" class="wide">
          <UnprovenState valuations={unprovenState} />
        </Panel>
      )}
    </div>
  );
}

function apply({ insertions }: Fix): void {
  for (const { offset, text } of insertions) replaceSpan({ start: offset, end: offset }, text);
}
