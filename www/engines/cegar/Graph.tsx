import { stratify, tree } from "d3-hierarchy";
import { useMemo } from "preact/hooks";
import { pointsAt } from "../../editor/annotations.ts";
import type { AbstractState, GraphView } from "../../generated/types.ts";
import { Diagram, Label, LETTER, type Point, shorten, Tip } from "../../ui/Diagram.tsx";
import { counted } from "./step.tsx";

const LONGEST_FACTS = 30;
const LONGEST_ACTION = 20;
const HEIGHT = 24;
const LEVEL = 60;
const MARGIN = 26;

interface Box extends Point {
  state: AbstractState;
  facts: string;
  width: number;
}

function factsOf({ role, facts }: AbstractState): string {
  if (role === "error") return "error";
  return role === "unreachable" ? "false" : shorten(facts.join(", "), LONGEST_FACTS);
}

function layOut(states: AbstractState[]): { boxes: Map<number, Box>; size: Point } {
  const widthOf = (state: AbstractState) => {
    const facts = factsOf(state);
    return (state.location.length + (facts ? facts.length + 1 : 0)) * LETTER + 16;
  };
  const roomOf = (state: AbstractState) =>
    Math.max(widthOf(state), shorten(state.action, LONGEST_ACTION).length * LETTER);
  const root = stratify<AbstractState>()
    .id(({ id }) => `${id}`)
    .parentId(({ parent }) => parent?.toString())(states);
  const nodes = tree<AbstractState>()
    .nodeSize([1, LEVEL])
    .separation((first, second) => (roomOf(first.data) + roomOf(second.data)) / 2 + 12)(root)
    .descendants();
  const left = Math.min(...nodes.map(({ x, data }) => x - roomOf(data) / 2));
  const right = Math.max(...nodes.map(({ x, data }) => x + roomOf(data) / 2)) + MARGIN;
  const boxes = nodes.map(({ x, y, data }): [number, Box] => [
    data.id,
    {
      state: data,
      facts: factsOf(data),
      width: widthOf(data),
      x: x - left + MARGIN,
      y: y + MARGIN,
    },
  ]);
  return {
    boxes: new Map(boxes),
    size: { x: right - left + MARGIN, y: root.height * LEVEL + 3 * MARGIN },
  };
}

interface Props {
  view: GraphView;
  title?: string;
  onVisit(step: number): void;
}

export function Graph({ view, title = "Reachability graph", onVisit }: Props) {
  const { states, current, total } = view;
  const { boxes, size } = useMemo(() => layOut(states), [states]);
  const part = states.length < total ? `${states.length} of ` : "";
  const all = [...boxes.values()].sort((first, second) => first.state.id - second.state.id);
  const find = (id: number | null) => (id === null ? undefined : boxes.get(id));
  return (
    <Diagram
      title={title}
      detail={part + counted(total, "state")}
      size={size}
      focus={boxes.get(current)}
    >
      {all.map((box) => (
        <g key={box.state.id} class={box.state.isDoomed ? "doomed" : ""}>
          {box.state.merged.map((id) => (
            <Arrow key={id} from={find(id)} to={box} kind="merge" />
          ))}
          <Cover from={box} to={find(box.state.coveredBy)} />
        </g>
      ))}
      {all.map((box) => {
        const { id, parent, isOnErrorPath, isDoomed, action, skipped } = box.state;
        const kind = `${isOnErrorPath ? "error-path" : ""} ${isDoomed ? "doomed" : ""} ${skipped ? "gap" : ""}`;
        const label = skipped ? `⋮ ${counted(skipped, "state")}` : shorten(action, LONGEST_ACTION);
        return <Arrow key={id} from={find(parent)} to={box} kind={kind} label={label} />;
      })}
      {all.map((box) => (
        <State
          key={box.state.id}
          box={box}
          isCurrent={box.state.id === current}
          onVisit={onVisit}
        />
      ))}
    </Diagram>
  );
}

function State({
  box,
  isCurrent,
  onVisit,
}: {
  box: Box;
  isCurrent: boolean;
  onVisit: Props["onVisit"];
}) {
  const { state, facts, width, x, y } = box;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the timeline does the same by keys.
    <g
      class={`box movable ${state.role} ${isCurrent ? "current" : ""} ${state.isDoomed ? "doomed" : ""}`}
      style={{ transform: `translate(${x}px, ${y}px)` }}
      onClick={() => onVisit(state.step)}
      {...pointsAt(state.span)}
    >
      <title>
        {[state.action, `${state.location}: ${state.facts.join(", ") || "true"}`].join("\n").trim()}
      </title>
      <rect x={-width / 2} y={-HEIGHT / 2} width={width} height={HEIGHT} rx={6} />
      <text class="centred" y={4}>
        <tspan class="name">{state.location}</tspan>
        {facts && <tspan class="fact"> {facts}</tspan>}
      </text>
      {(state.hidden > 0 || state.role === "covered") && (
        <text class="remark centred" y={HEIGHT + 2}>
          {state.hidden > 0 ? `+${state.hidden.toLocaleString("en")} below` : "covered"}
        </text>
      )}
    </g>
  );
}

function Arrow({
  from,
  to,
  kind,
  label,
}: {
  from: Box | undefined;
  to: Box;
  kind: string;
  label?: string;
}) {
  if (!from) return null;
  const [top, end] = [from.y + HEIGHT / 2, { x: to.x, y: to.y - HEIGHT / 2 }];
  return (
    <g class={`arrow ${kind}`}>
      <path
        d={`M${from.x} ${top}C${from.x} ${top + 9} ${end.x} ${top - 4} ${end.x} ${top + 12}V${end.y}`}
      />
      <Tip from={{ x: end.x, y: end.y - 1 }} to={end} />
      {label && <Label at={{ x: end.x, y: end.y - 16 }} text={label} />}
    </g>
  );
}

/** A dashed arc to the state that covers another. */
function Cover({ from, to }: { from: Box; to: Box | undefined }) {
  if (!to) return null;
  const side = from.x < to.x ? -1 : 1;
  const start = { x: from.x + (side * from.width) / 2, y: from.y };
  const end = { x: to.x + (side * to.width) / 2, y: to.y };
  const bend = side * Math.max(side * start.x, side * end.x) + side * 32;
  return (
    <g class="arrow cover">
      <path d={`M${start.x} ${start.y}C${bend} ${start.y} ${bend} ${end.y} ${end.x} ${end.y}`} />
      <Tip from={{ x: bend, y: end.y }} to={end} />
    </g>
  );
}
