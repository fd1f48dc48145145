import { useState } from "preact/hooks";
import type { QuestionView } from "../../generated/types.ts";
import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Panel } from "../../ui/controls.tsx";
import { Prose } from "../../ui/Prose.tsx";
import { ScriptDialog } from "../../ui/ScriptDialog.tsx";

interface Props {
  run: Run;
  step: number;
  questions: QuestionView[];
}

export function Questions({ run, step, questions }: Props) {
  const [opened, setOpened] = useState<number | null>(null);
  const query = opened === null ? null : { script: { step, index: opened } };
  const script = useInspection(run, "symex", query);
  return (
    <Panel title="Questions to the prover" class="questions">
      <ul>
        {questions.map(({ purpose, goal, proved, byZ3 }, index) => (
          <li key={index}>
            <span class={`badge ${proved ? "verified" : ""}`}>
              {proved ? "✓ proved" : "not proved"}
            </span>
            <span class="question-text">
              <small>
                <Prose text={purpose} />
              </small>
              <code>{goal}</code>
            </span>
            <span class="muted">{byZ3 ? "by Z3" : "without Z3"}</span>
            <button type="button" class="button small" onClick={() => setOpened(index)}>
              SMT-LIB
            </button>
          </li>
        ))}
      </ul>
      {script && <ScriptDialog script={script} onClose={() => setOpened(null)} />}
    </Panel>
  );
}
