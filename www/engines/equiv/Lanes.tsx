import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { pointsAt } from "../../editor/annotations.ts";
import type { Schedule } from "../../generated/types.ts";
import type { Run } from "../../run/run.ts";
import { Panel } from "../../ui/controls.tsx";

/** Events shown on each side of the current one. */
const WINDOW = 30;

interface Props {
  run: Run;
  schedule: Schedule;
  title: string;
  tools?: ComponentChildren;
  /** How many events have happened. */
  happened: number;
  /** How the run ends, once it is over. */
  ending?: ComponentChildren;
}

/** A schedule: time runs down, and each thread has a lane. */
export function Lanes({ run, schedule, title, tools, happened, ending }: Props) {
  const { lanes, globals, events } = schedule;
  const isOver = Boolean(ending);
  const current = useRef<HTMLTableRowElement>(null);
  useEffect(() => current.current?.scrollIntoView({ block: "nearest" }), [happened, isOver]);
  const first = Math.max(0, happened - WINDOW);
  const standing = (index: number) => {
    if (index >= happened) return "future";
    return index + 1 === happened && !isOver ? "now" : "past";
  };
  return (
    <Panel title={title} tools={tools}>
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
                        onClick={() => run.go({ to: schedule.firstStep + index })}
                        {...pointsAt(event.span)}
                      >
                        {event.text}
                      </button>
                    )}
                  </td>
                ))}
                {event.globals.map((value, position) => (
                  <td
                    key={position}
                    class={`global ${before && before[position] !== value ? "written" : ""}`}
                  >
                    {index < happened && value}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
      {schedule.isCut && <p class="empty">The run goes on; only its start is shown.</p>}
      {isOver && <p class="ending">{ending}</p>}
    </Panel>
  );
}
