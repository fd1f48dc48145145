import { useEffect, useRef } from "preact/hooks";
import { pointsAt } from "../../editor/annotations.ts";
import type { EquivWitness } from "../../generated/types.ts";
import type { Run } from "../../run/run.ts";
import { Panel } from "../../ui/controls.tsx";
import { Bindings } from "./Bindings.tsx";

/** Events shown on each side of the current one. */
const WINDOW = 30;

interface Props {
  run: Run;
  witness: EquivWitness;
  /** How many events have happened. */
  happened: number;
  isOver: boolean;
}

/** The witness's schedule: time runs down, and each thread has a lane. */
export function Lanes({ run, witness, happened, isOver }: Props) {
  const { lanes, events, input, output, version } = witness;
  const current = useRef<HTMLTableRowElement>(null);
  useEffect(() => current.current?.scrollIntoView({ block: "nearest" }), [happened, isOver]);
  const first = Math.max(0, happened - WINDOW);
  const globals = events[0]?.globals.map(({ name }) => name) ?? [];
  const standing = (index: number) => {
    if (index >= happened) return "future";
    return index + 1 === happened && !isOver ? "now" : "past";
  };
  const title = `${witness.isCandidate ? "Candidate: a" : "A"} run of the ${version} version`;
  return (
    <Panel title={title} tools={<Bindings values={input} empty="no inputs" />}>
      <table class="lanes">
        <thead>
          <tr>
            {lanes.map((lane) => (
              <th key={lane} scope="col" class="lane">
                <code>{lane}</code>
              </th>
            ))}
            {globals.map((name, index) => (
              <th key={index} scope="col" class="global">
                <code>{name}</code>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {events.slice(first, happened + WINDOW).map((event, offset) => {
            const index = first + offset;
            const before = events[index - 1]?.globals;
            return (
              <tr key={index} class={standing(index)} ref={index + 1 === happened ? current : null}>
                {lanes.map((lane, position) => (
                  <td key={lane} class="lane">
                    {position === event.lane && (
                      <button
                        type="button"
                        onClick={() => run.go({ to: witness.firstStep + index })}
                        {...pointsAt(event.span)}
                      >
                        {event.text}
                      </button>
                    )}
                  </td>
                ))}
                {event.globals.map(({ value }, position) => (
                  <td
                    key={position}
                    class={`global ${before && before[position]?.value !== value ? "written" : ""}`}
                  >
                    {index < happened && value}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
      {witness.isCut && <p class="empty">The run goes on; only its start is shown.</p>}
      {isOver && (
        <p class="ending">
          It ends with <Bindings values={output} empty="no outputs" />
        </p>
      )}
    </Panel>
  );
}
