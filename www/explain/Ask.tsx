import { signal } from "@preact/signals";
import type { Run } from "../run/run.ts";
import { language } from "../state/workspace.ts";
import { Panel } from "../ui/controls.tsx";
import { Prose } from "../ui/Prose.tsx";
import { UnprovenState } from "./Clues.tsx";
import { useSettledAnswer } from "./settled.ts";

/** It stays while the user steps, so that they can watch its answer change. */
const question = signal("");

export function Ask({ run, step }: { run: Run; step: number }) {
  const assertion = question.value.trim();
  const ruling = useSettledAnswer(run, assertion ? { ask: { step, assertion } } : null);
  if (language.value !== "viper") return null;
  return (
    <Panel title="Ask this state" class="ask">
      <input
        type="text"
        aria-label="An assertion"
        placeholder="acc(x.f) && x.f > 0"
        spellcheck={false}
        value={question.value}
        onInput={(event) => {
          question.value = event.currentTarget.value;
        }}
      />
      <div aria-live="polite">
        {ruling && (
          <p>
            {ruling.holds === true && <span class="badge verified">✓ Yes</span>}
            {ruling.holds === false && <span class="badge failed">✕ Not provable</span>}{" "}
            <Prose text={ruling.sentence} />
          </p>
        )}
        {ruling?.unprovenState && <UnprovenState valuations={ruling.unprovenState} />}
      </div>
    </Panel>
  );
}
