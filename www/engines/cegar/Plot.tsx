import type { SeriesPoint } from "../../generated/types.ts";

const [WIDTH, HEIGHT] = [720, 130];
const [LEFT, RIGHT, TOP, BOTTOM] = [58, 26, 20, 20];
const LEAST_STEPS = 40;
const LEAST_STATES = 20;

/** Between two points of a series, each step adds one state. */
export function pointAt(series: SeriesPoint[], step: number): SeriesPoint {
  const before = series.findLast((point) => point.step <= step) ?? {
    step,
    states: 0,
    refinements: 0,
  };
  const after = series.find((point) => point.step > step) ?? before;
  const states = Math.min(
    before.states + step - before.step,
    Math.max(before.states, after.states),
  );
  return { ...before, step: Math.min(step, after.step), states };
}

interface Line {
  side: string;
  name: string;
  series: SeriesPoint[];
}

/** The size of each graph over the steps so far, with a diamond for each refinement. */
export function Plot({ clock, lines }: { clock: number; lines: Line[] }) {
  const drawn = lines.map((line) => ({
    ...line,
    points: [
      ...line.series.filter(({ step }) => step < clock),
      { ...pointAt(line.series, clock), step: clock },
    ],
  }));
  const steps = Math.max(LEAST_STEPS, clock);
  const states = Math.max(
    LEAST_STATES,
    ...drawn.flatMap(({ points }) => points.map((point) => point.states)),
  );
  const x = (step: number) => LEFT + (step / steps) * (WIDTH - LEFT - RIGHT);
  const y = (count: number) => HEIGHT - BOTTOM - (count / states) * (HEIGHT - TOP - BOTTOM);
  return (
    <svg
      class="plot"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      role="img"
      aria-label="States and refinements of both strategies, step by step"
    >
      {[0, states].map((count) => (
        <g key={count}>
          <path class="rule" d={`M${LEFT} ${y(count)}H${x(steps)}`} />
          <text x={LEFT - 6} y={y(count) + 4} text-anchor="end">
            {count.toLocaleString("en")}
          </text>
        </g>
      ))}
      <text x={LEFT} y={12}>
        states in the graph (◆ is a refinement)
      </text>
      <text x={x(steps)} y={HEIGHT - 4} text-anchor="end">
        {steps.toLocaleString("en")} steps
      </text>
      {drawn.map(({ side, name, points }, lane) => {
        const last = points.at(-1);
        const refinements = points.filter(
          (point, index) => point.refinements > (points[index - 1]?.refinements ?? 0),
        );
        return (
          <g key={side} class={side}>
            <title>{name}</title>
            <polyline
              points={points.map((point) => `${x(point.step)},${y(point.states)}`).join(" ")}
            />
            {refinements.map((point) => (
              <path
                key={point.step}
                class="diamond"
                d={`M${x(point.step)} ${y(point.states) - 5}l5 5l-5 5l-5 -5z`}
              />
            ))}
            {last && last.states > 0 && (
              <text class="end" x={x(last.step) + (lane ? 15 : 4)} y={y(last.states) + 2}>
                {lane ? "B" : "A"}
              </text>
            )}
          </g>
        );
      })}
    </svg>
  );
}
