import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { pointsAt } from "../../editor/annotations.ts";
import type { PathRow, PrefixView, RefinementView, VariableClass } from "../../generated/types.ts";
import { choose, isAsking } from "./choices.ts";
import { counted } from "./step.tsx";

const CLASSES: Record<VariableClass, string> = {
  boolean: "Boolean",
  enumeration: "equality only",
  arithmetic: "arithmetic",
  loopCounter: "loop counter",
};

interface Props {
  view: RefinementView;
  /** Where the user is typing an interpolant. */
  position: number | null;
  onPosition(position: number): void;
}

/** The error path, and beside it each sliced prefix with its interpolants. */
export function Prefixes({ view, position, onPosition }: Props) {
  const { rows, prefixes } = view;
  const frame = useRef<HTMLElement>(null);
  const taken = prefixes.find(({ reason }) => reason)?.number;
  useLayoutEffect(() => {
    const column = frame.current?.querySelector<HTMLElement>(".prefix:has(.prefix-reason)");
    if (frame.current && column) {
      frame.current.scrollLeft = column.offsetLeft + column.offsetWidth - frame.current.clientWidth;
    }
  }, [taken]);
  const kindOf = ({ reason }: PrefixView) => (reason && !view.isWaiting ? "taken" : "");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it.
    <section ref={frame} class="prefixes" aria-label="Sliced prefixes" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col" class="path">
              <b>Error path</b>
            </th>
            {prefixes.map((prefix) => (
              <th key={prefix.number} scope="col" colSpan={2} class={`prefix ${kindOf(prefix)}`}>
                <Summary view={view} prefix={prefix} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <Fragment key={row.position}>
              {row.skipped > 0 && (
                <tr class="skipped">
                  <td class="path">⋮ {counted(row.skipped, "move")}</td>
                  {prefixes.map((prefix) => (
                    <td key={prefix.number} colSpan={2} class={`move ${kindOf(prefix)}`} />
                  ))}
                </tr>
              )}
              <tr class={row.position === position ? "typing" : ""} {...pointsAt(row.span)}>
                <th scope="row" class="path">
                  <Step row={row} onPosition={position === null ? undefined : onPosition} />
                </th>
                {prefixes.map((prefix) => (
                  <Cells
                    key={prefix.number}
                    prefix={prefix}
                    index={index}
                    row={row}
                    kind={kindOf(prefix)}
                  />
                ))}
              </tr>
            </Fragment>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Step({ row, onPosition }: { row: PathRow; onPosition: Props["onPosition"] | undefined }) {
  const kind = `location ${row.isLoopHead ? "loop-head" : ""}`;
  const name = `${row.isLoopHead ? "↻ " : ""}${row.location}`;
  return (
    <div>
      <code title={row.text}>{row.text}</code>
      {row.typed && <code class="chip new">{row.typed}</code>}
      {onPosition ? (
        <button
          type="button"
          class={kind}
          title="Type an interpolant for this position"
          onClick={() => onPosition(row.position)}
        >
          {name}
        </button>
      ) : (
        <span class={kind}>{name}</span>
      )}
    </div>
  );
}

function Cells({
  prefix,
  index,
  row,
  kind,
}: {
  prefix: PrefixView;
  index: number;
  row: PathRow;
  kind: string;
}) {
  const cell = prefix.cells[index];
  if (!cell) return <td colSpan={2} class={`move ${kind}`} />;
  const { isSliced, isContradiction, interpolant } = cell;
  const isTrivial = interpolant === "true" || interpolant === "false";
  return (
    <>
      <td class={`move ${kind} ${isContradiction ? "contradiction" : ""}`}>
        <code title={isSliced ? "Sliced away" : row.text}>
          {isContradiction && "✕ "}
          {isSliced ? <s>{row.text}</s> : row.text}
        </code>
      </td>
      <td class={`interpolant ${kind} ${isContradiction ? "contradiction" : ""}`}>
        <code class={isTrivial ? "" : "chip"}>{interpolant}</code>
      </td>
    </>
  );
}

function Summary({ view, prefix }: { view: RefinementView; prefix: PrefixView }) {
  const { number, origin, isWholePath, score, variables, reason, choice } = prefix;
  const measures = [
    ["length", score.length, "Moves up to the contradiction"],
    ["width", score.width, "Positions whose interpolant speaks of a variable"],
    ["depth", score.depth, "The first such position"],
    [
      "score",
      score.domainType ?? "∞",
      "Domain-type score: 1 plus the weights of the variables. Lower is better.",
    ],
  ] as const;
  return (
    <div class="prefix-summary">
      <div class="prefix-name">
        <b>{isWholePath ? "Whole path" : `Prefix ${number}`}</b>
        {isAsking.value && (view.isWaiting || !reason) && (
          <button
            type="button"
            class="button primary"
            aria-label={`Choose prefix ${number}`}
            onClick={() => choose(view.name, choice)}
          >
            Choose
          </button>
        )}
      </div>
      <small class="muted">by {origin}</small>
      <dl>
        {measures.map(([name, value, meaning]) => (
          <div key={name} title={meaning}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <ul>
        {variables.slice(0, 5).map(({ name, class: kind, weight }, index) => (
          <li key={`${name} ${index}`}>
            <code>{name}</code> {CLASSES[kind]}, weight {weight ?? "∞"}
          </li>
        ))}
        {variables.length > 5 && <li>and {variables.length - 5} more</li>}
      </ul>
      {reason && <p class="prefix-reason">{view.isWaiting ? reason : `✓ ${reason}`}</p>}
    </div>
  );
}
