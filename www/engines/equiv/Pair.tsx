import { pointsAt } from "../../editor/annotations.ts";
import type {
  EquivLine,
  EquivPair,
  EquivStreamEvent,
  EquivStreams,
} from "../../generated/types.ts";
import { Panel } from "../../ui/controls.tsx";
import { Bindings } from "./Bindings.tsx";

export function Pair({ pair, hasThreads }: { pair: EquivPair; hasThreads: boolean }) {
  const legend = hasThreads && <span>▸ adds an event to the stream, and 1 to c</span>;
  return (
    <>
      {pair.streams && <Streams streams={pair.streams} hasThreads={hasThreads} />}
      {pair.invariants.length > 0 && (
        <Panel
          title="At the loop heads"
          tools={<span>′ marks the new version, and ₀ the entry</span>}
        >
          <ul class="invariants">
            {pair.invariants.map(({ place, formula }, index) => (
              <li key={index}>
                <small class="muted">{place}</small> <code>{formula}</code>
              </li>
            ))}
          </ul>
        </Panel>
      )}
      <Panel title="Transformed code" tools={legend}>
        <div class="listings">
          <Listing title={`[${pair.name}]`} lines={pair.old} />
          <Listing title={`[${pair.name}′]`} lines={pair.new} />
        </div>
      </Panel>
    </>
  );
}

function Streams({ streams, hasThreads }: { streams: EquivStreams; hasThreads: boolean }) {
  const { inputs, old, new: current, parting, caveat } = streams;
  const rows = [...Array(Math.max(old.length, current.length)).keys()];
  const standing = (row: number) => {
    if (parting === null || row < parting) return "agrees";
    return row === parting ? "parts" : "after";
  };
  const example = inputs.length > 0 && (
    <span>
      a made-up example, from <Bindings values={inputs} empty="" />
    </span>
  );
  return (
    <Panel title={hasThreads ? "Observable streams" : "Outputs"} tools={example}>
      <table class="streams">
        <thead>
          <tr>
            <th scope="col">c</th>
            <th scope="col">old</th>
            <th scope="col">agree</th>
            <th scope="col">new</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row} class={standing(row)}>
              <td>{row}</td>
              <Event event={old[row]} />
              <td>{{ agrees: "=", parts: "≠", after: "" }[standing(row)]}</td>
              <Event event={current[row]} />
            </tr>
          ))}
        </tbody>
      </table>
      <p class="note muted">{caveat}</p>
    </Panel>
  );
}

function Event({ event }: { event: EquivStreamEvent | undefined }) {
  if (!event) return <td class="muted">nothing more</td>;
  return (
    <td {...pointsAt(event.span)}>
      <code>{event.text}</code>
    </td>
  );
}

function Listing({ title, lines }: { title: string; lines: EquivLine[] }) {
  return (
    <figure class="listing">
      <figcaption>{title}</figcaption>
      {lines.map(({ depth, code, event, span }, index) => (
        <div key={index} style={{ paddingLeft: `${2 * depth}ch` }} {...pointsAt(span)}>
          {code && <code>{code} </code>}
          {event && <code class="emits">▸ {event}</code>}
        </div>
      ))}
    </figure>
  );
}
