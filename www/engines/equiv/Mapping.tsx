import { Play } from "lucide-preact";
import type { EquivFunction, EquivMapping, EquivWitness } from "../../generated/types.ts";
import type { Run } from "../../run/run.ts";
import { Panel } from "../../ui/controls.tsx";

/** With more functions than this, the unchanged ones are only counted. */
const MOST_LISTED = 16;
const BADGES = { proved: "verified", open: "unknown", waiting: "", unmapped: "" };

export function Mapping({
  run,
  mapping,
  witness,
  step,
}: {
  run: Run;
  mapping: EquivMapping;
  witness: EquivWitness | null;
  step: number;
}) {
  const { functions, shared, entry } = mapping;
  const isListed = (item: EquivFunction) =>
    functions.length <= MOST_LISTED || item.rule !== "unchanged" || item.step === step;
  const listed = functions.filter(isListed);
  const tools = (
    <span>
      entry <code>{entry}</code>
      {shared.length > 0 && (
        <>
          {" · shared "}
          <code>{shared.join(", ")}</code>
        </>
      )}
    </span>
  );
  return (
    <Panel title="Function pairs" tools={tools}>
      <ul class="mapping">
        {listed.map((item, index) => (
          <li key={index}>
            <button
              type="button"
              aria-current={item.step === step}
              disabled={item.step === null}
              onClick={() => item.step !== null && run.go({ to: item.step })}
            >
              <code>{item.name}</code>
              {item.isThread && <small class="muted">thread</small>}
              <span class={`badge ${BADGES[item.result]}`}>{item.label}</span>
            </button>
          </li>
        ))}
        {listed.length < functions.length && (
          <li class="empty">and {functions.length - listed.length} unchanged</li>
        )}
      </ul>
      {witness && step === 0 && (
        <button
          type="button"
          class="button watch"
          onClick={() => run.go({ to: witness.schedule.firstStep })}
        >
          <Play /> Step through the {witness.isCandidate ? "candidate" : "run that differs"}
        </button>
      )}
    </Panel>
  );
}
