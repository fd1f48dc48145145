import { pointsAt } from "../../editor/annotations.ts";
import { Ask } from "../../explain/Ask.tsx";
import { Failure } from "../../explain/Failure.tsx";
import { Reasons } from "../../explain/Reasons.tsx";
import type { BindingView, StepView } from "../../generated/types.ts";
import type { Run } from "../../run/run.ts";
import { Checkbox, Panel } from "../../ui/controls.tsx";
import { Narration } from "../../ui/Narration.tsx";
import { ChangeSign } from "./ChangeSign.tsx";
import { Chunks } from "./Chunks.tsx";
import { Questions } from "./Questions.tsx";
import { showsBookkeeping, useStep } from "./step.ts";

export function State({ run }: { run: Run }) {
  const current = useStep(run);
  if (!current) return null;
  const { id, step } = current;
  const bookkeeping = (
    <Checkbox
      label="Snapshots"
      checked={showsBookkeeping.value}
      onChange={(checked) => {
        showsBookkeeping.value = checked;
      }}
    />
  );
  return (
    <>
      <Narration
        context={step.member}
        span={step.span}
        sentence={step.sentence}
        failure={step.failure}
      />
      {step.failure && <Failure run={run} step={id} />}
      {/* The key restarts the animations at each step. */}
      <div class="state" key={id}>
        <div class="state-column">
          <Panel title="Heap" tools={bookkeeping}>
            <Chunks chunks={step.heap} empty="No permissions are held." />
          </Panel>
          {step.frame.length > 0 && (
            <Panel title="Put aside" class="faint">
              <Chunks chunks={step.frame} />
            </Panel>
          )}
          <Panel title="Old heap" class="faint">
            <Chunks chunks={step.oldHeap} empty="Empty." />
          </Panel>
        </div>
        <div class="state-column">
          <Store bindings={step.store} />
          <Facts step={step} />
        </div>
        {step.questions.length > 0 && <Questions run={run} step={id} questions={step.questions} />}
      </div>
      {step.questions.some(({ proved }) => proved) && <Reasons run={run} step={id} />}
      <Ask run={run} step={id} />
    </>
  );
}

function Store({ bindings }: { bindings: BindingView[] }) {
  return (
    <Panel title="Store">
      {bindings.length === 0 && <p class="empty">No variables.</p>}
      <ul class="store">
        {bindings.map(({ name, value, change }) => (
          <li key={name} class={`row ${change}`}>
            <ChangeSign change={change} />
            <code>
              <b>{name}</b> <span class="muted">=</span> {value}
            </code>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Facts({ step }: { step: StepView }) {
  const facts = step.facts.filter((fact) => showsBookkeeping.value || !fact.bookkeeping);
  return (
    <Panel title="Path conditions">
      {facts.length === 0 && step.earlierFacts === 0 && <p class="empty">Nothing is known yet.</p>}
      {/* The latest come first, so that what a step adds is in view. */}
      <ul class="facts">
        {facts.toReversed().map(({ key, text, reason, origin, change }) => (
          <li key={`${key} ${change}`} class={`row ${change}`} {...pointsAt(origin)}>
            <ChangeSign change={change} />
            <code>{text}</code>
            <small>{reason}</small>
          </li>
        ))}
      </ul>
      {step.earlierFacts > 0 && <p class="empty">and {step.earlierFacts} earlier ones</p>}
    </Panel>
  );
}
