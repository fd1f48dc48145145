import dagre from "@dagrejs/dagre";
import { useMemo } from "preact/hooks";
import { pointsAt } from "../../editor/annotations.ts";
import type { AutomatonView, Span } from "../../generated/types.ts";
import type { Run } from "../../run/run.ts";
import { Diagram, Label, LETTER, type Point, shorten, Tip } from "../../ui/Diagram.tsx";

const LONGEST_LABEL = 24;
const HEIGHT = 24;

const widthOf = (name: string) => Math.max(30, name.length * LETTER + 12);

function layOut({ locations, edges }: AutomatonView) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 14, ranksep: 24, edgesep: 10, marginx: 8, marginy: 12 });
  for (const { name } of locations) graph.setNode(name, { width: widthOf(name), height: HEIGHT });
  edges.forEach(({ from, to, text }, index) => {
    const width = shorten(text, LONGEST_LABEL).length * LETTER;
    graph.setEdge(from, to, { width, height: 16, labelpos: "c" }, `${index}`);
  });
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    size: { x: width, y: height },
    places: locations.map(({ name }) => graph.node(name) as Point),
    routes: edges.map(
      ({ from, to }, index) => graph.edge(from, to, `${index}`) as Point & { points: Point[] },
    ),
  };
}

/** A smooth line from the first point to the last, guided by those between. */
function curve(points: Point[]): string {
  const parts = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${point.x} ${point.y}`;
    if (!next) return `L${point.x} ${point.y}`;
    return `Q${point.x} ${point.y} ${(point.x + next.x) / 2} ${(point.y + next.y) / 2}`;
  });
  return parts.join("");
}

export function Automaton({ run, view }: { run: Run; view: AutomatonView }) {
  const { locations, edges, total } = view;
  const shape = JSON.stringify([
    locations.map(({ name }) => name),
    edges.map(({ from, to, text }) => [from, to, text]),
  ]);
  const { size, places, routes } = useMemo(() => layOut(view), [shape]);
  const visit = (span: Span) => run.go(({ id }) => ({ within: { span, after: id } }));
  const part = locations.length < total ? `, ${locations.length} of ${total} locations` : "";
  return (
    <Diagram
      title="Automaton"
      detail={`${view.function}${part}`}
      size={size}
      focus={places[locations.findIndex(({ isCurrent }) => isCurrent)]}
    >
      {edges.map(({ text, span, isCurrent, isOnErrorPath }, index) => {
        const route = routes[index];
        const [from, to] = route?.points.slice(-2) ?? [];
        if (!route || !from || !to) return null;
        const kind = `arrow ${isOnErrorPath ? "error-path" : ""} ${isCurrent ? "current" : ""}`;
        return (
          // biome-ignore lint/a11y/noStaticElementInteractions: the timeline does the same by keys.
          <g
            key={`${shape.length} ${index}`}
            class={kind}
            onClick={() => visit(span)}
            {...pointsAt(span)}
          >
            <title>{text}</title>
            <path d={curve(route.points)} />
            <Tip from={from} to={to} />
            <Label at={route} text={shorten(text, LONGEST_LABEL)} />
          </g>
        );
      })}
      {locations.map(({ name, span, isLoopHead, isError, isCurrent, states }, index) => {
        const { x = 0, y = 0 } = places[index] ?? {};
        const width = widthOf(name);
        const kind = `box ${isLoopHead ? "node" : ""} ${isError ? "error" : ""} ${isCurrent ? "current" : ""}`;
        return (
          <g
            key={name}
            class={`${kind} ${states || isError ? "" : "unvisited"}`}
            transform={`translate(${x} ${y})`}
            {...pointsAt(span)}
          >
            <title>{`${isLoopHead ? "A loop head. " : ""}States of the graph here: ${states}`}</title>
            <rect x={-width / 2} y={-HEIGHT / 2} width={width} height={HEIGHT} rx={HEIGHT / 2} />
            <text class="name centred" y={4}>
              {name}
            </text>
            {states > 1 && (
              <text class="tally" x={width / 2 + 3} y={-4}>
                ×{states}
              </text>
            )}
          </g>
        );
      })}
    </Diagram>
  );
}
