import { useStep } from "../engines/symex/step.ts";
import { useInspection } from "../run/hooks.ts";
import type { Run } from "../run/run.ts";
import { Panel } from "../ui/controls.tsx";
import { Narration } from "../ui/Narration.tsx";
import { Ask } from "./Ask.tsx";
import { Failure } from "./Failure.tsx";
import { Picture } from "./Picture.tsx";

/** The state as a picture, and as a classical formula. */
export function Heap({ run }: { run: Run }) {
  const current = useStep(run);
  const picture = useInspection(run, "symex", current ? { picture: current.id } : null);
  if (!current || !picture) return null;
  const { id, step } = current;
  return (
    <>
      <Narration
        context={step.member}
        span={step.span}
        sentence={step.sentence}
        failure={step.failure}
      />
      {picture.isTooLarge ? (
        <p class="empty">This heap is too large to draw. The State tab lists its chunks.</p>
      ) : (
        <Picture picture={picture} />
      )}
      {picture.split && (
        <div class="ledger">
          <Panel title="Footprint">
            <code class="classical">{picture.split[0]}</code>
          </Panel>
          <Panel title="Frame (hatched)">
            <code class="classical">{picture.split[1]}</code>
          </Panel>
        </div>
      )}
      <Panel title="As a formula">
        <code class="classical">{picture.formula}</code>
      </Panel>
      {step.failure && <Failure run={run} step={id} />}
      <Ask run={run} step={id} />
    </>
  );
}
