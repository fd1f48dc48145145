import { useState } from "preact/hooks";
import type { RefinementView } from "../../generated/types.ts";
import { useAnswer } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Panel } from "../../ui/controls.tsx";
import { Prose } from "../../ui/Prose.tsx";
import { choose } from "./choices.ts";

interface Props {
  run: Run;
  index: number;
  view: RefinementView;
  position: number;
  onPosition(position: number): void;
}

/** An interpolant of the user's own, checked against the Craig conditions as it is typed. */
export function Typed({ run, index, view, position, onPosition }: Props) {
  const [text, setText] = useState("");
  const latest = useAnswer(run, "cegar", text.trim() ? { check: { index, position, text } } : null);
  const isFresh = latest?.query.check.text === text && latest.query.check.position === position;
  const choice = isFresh ? latest.answer?.choice : null;
  return (
    <Panel title="Or give your own interpolant" class="typed">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (choice) choose(view.name, choice);
        }}
      >
        <select
          aria-label="Position"
          value={position}
          onChange={(event) => onPosition(Number(event.currentTarget.value))}
        >
          {view.rows.map((row) => (
            <option key={row.position} value={row.position}>
              at {row.location}, after {row.text.slice(0, 24)}
            </option>
          ))}
        </select>
        <input
          type="text"
          aria-label="Interpolant"
          placeholder="a C condition"
          spellcheck={false}
          autocomplete="off"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button type="submit" class="button primary" disabled={!choice}>
          Refine with it
        </button>
      </form>
      <ul aria-live="polite">
        {text.trim() && !latest && <li class="muted">Asking Z3…</li>}
        {latest?.answer?.error && (
          <li class="muted">
            <Prose text={latest.answer.error} />
          </li>
        )}
        {latest?.answer?.conditions.map(({ holds, statement, explanation, model }) => (
          <li key={statement} class={holds ? "holds" : "fails"}>
            <b>
              {holds ? "✓" : "✕"} {statement}
            </b>{" "}
            <Prose text={explanation ?? ""} />
            {model.map((binding) => (
              <code key={binding} class="chip">
                {binding}
              </code>
            ))}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
