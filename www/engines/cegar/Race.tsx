import { Play, RotateCcw, Square } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Selection } from "../../generated/types.ts";
import { SELECTIONS } from "../../options/names.ts";
import { useInspection, useRun } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { options, request, rerun, setView } from "../../state/workspace.ts";

import { Select } from "../../ui/controls.tsx";
import { Graph } from "./Graph.tsx";
import { Plot, pointAt } from "./Plot.tsx";
import { contestant, DomainSelect, domain } from "./settings.tsx";
import { counted } from "./step.tsx";

const TICK_MILLISECONDS = 110;
/** Both lanes take one step a tick at first. From this step on, their pace grows with their distance. */
const SPURT = 30;
const GROWTH = 1.07;

type Phase = "ready" | "running" | "stopped";

export function Race() {
  const [round, setRound] = useState(0);
  const { programs, library, options } = request.value;
  const key = JSON.stringify([
    round,
    domain.value,
    contestant("left"),
    contestant("right"),
    options,
    programs,
    library,
  ]);
  return <Contest key={key} hasStarted={round > 0} onRestart={() => setRound(round + 1)} />;
}

function useLane(side: "left" | "right", hasStarted: boolean) {
  const select = contestant(side);
  const laneRequest = useMemo(() => {
    const { programs, library, options } = request.peek();
    return hasStarted
      ? { programs, library, options: { ...options, domain: domain.peek(), select }, choices: [] }
      : null;
  }, [select, hasStarted]);
  const run = useRun(laneRequest);
  const series = useInspection(run, "cegar", "series") ?? [];
  return { side, select, run, series, steps: run.status.value?.steps ?? 0 };
}

function Contest({ hasStarted, onRestart }: { hasStarted: boolean; onRestart(): void }) {
  const [phase, setPhase] = useState<Phase>(hasStarted ? "running" : "ready");
  const [clock, setClock] = useState(0);
  const lanes = [useLane("left", hasStarted), useLane("right", hasStarted)];
  const longest = Math.max(...lanes.map(({ steps }) => steps));
  const isLoaded = lanes.every(({ run, steps }) => steps > clock + 1 || run.isFinished.value);
  const isOver = clock + 1 >= longest && lanes.every(({ run }) => run.isFinished.value);

  const furthest = useRef(0);
  furthest.current = Math.max(furthest.current, clock);

  const stop = () => {
    setPhase("stopped");
    for (const { run } of lanes) if (!run.isFinished.peek()) run.stop();
  };
  useEffect(() => {
    if (phase !== "running") return;
    if (isOver) return stop();
    if (!isLoaded) return;
    const next = Math.min(
      clock + 1 + Math.floor(Math.max(0, clock - SPURT) * (GROWTH - 1)),
      longest - 1,
    );
    const timer = setTimeout(() => setClock(next), TICK_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [phase, clock, isLoaded, isOver]);

  return (
    <div class="race">
      <div class="toolbar">
        {phase === "running" ? (
          <button type="button" class="button" onClick={stop}>
            <Square /> Stop the race
          </button>
        ) : (
          <button type="button" class="button primary" onClick={onRestart}>
            {phase === "ready" ? <Play /> : <RotateCcw />}{" "}
            {phase === "ready" ? "Start the race" : "Race again"}
          </button>
        )}
        {phase === "stopped" ? (
          <input
            type="range"
            aria-label="Step of the race"
            min={0}
            max={Math.min(longest - 1, furthest.current)}
            value={clock}
            onInput={(event) => setClock(Number(event.currentTarget.value))}
          />
        ) : (
          <span class="spacer" />
        )}
        <DomainSelect />
      </div>
      <Plot
        clock={clock}
        lines={lanes.map(({ side, select, series }) => ({
          side,
          name: SELECTIONS[select],
          series,
        }))}
      />
      <div class="lanes">
        {lanes.map((lane) => (
          <Lane key={lane.side} {...lane} clock={clock} phase={phase} onVisit={setClock} />
        ))}
      </div>
    </div>
  );
}

type LaneProps = ReturnType<typeof useLane> & {
  clock: number;
  phase: Phase;
  onVisit(step: number): void;
};

function Lane({ side, select, run, series, steps, clock, phase, onVisit }: LaneProps) {
  const step = Math.min(clock, Math.max(0, steps - 1));
  const graph = useInspection(run, "cegar", { graph: step });
  const { states, refinements } = pointAt(series, step);
  const hasArrived = steps > 0 && clock + 1 >= steps;
  return (
    <section class={`lane ${side}`} aria-label={`${side} lane`}>
      <Select
        label={side === "left" ? "A" : "B"}
        value={select}
        choices={SELECTIONS}
        onChange={(chosen) => setView(side, chosen)}
      />
      {phase === "ready" ? (
        <p class="placeholder">This strategy's graph will grow here.</p>
      ) : (
        <p class="lane-standing">
          <Standing run={run} hasArrived={hasArrived} phase={phase} />
          <span>
            {counted(states, "state")}, {counted(refinements, "refinement")}
          </span>
          {phase === "stopped" && (
            <button type="button" class="text-button" onClick={() => inspect(select)}>
              Inspect
            </button>
          )}
        </p>
      )}
      {graph && <Graph view={graph} title="Graph" onVisit={onVisit} />}
    </section>
  );
}

function Standing({ run, hasArrived, phase }: { run: Run; hasArrived: boolean; phase: Phase }) {
  const outcome = run.status.value?.outcome;
  if (!hasArrived || !run.isFinished.value || !outcome) {
    return <span class="badge unknown">{phase === "running" ? "still growing" : "stopped"}</span>;
  }
  const total = `${counted(outcome.statistics.states, "state")} explored`;
  return (
    <span class={`badge ${outcome.verdict}`} title={outcome.reason ?? total}>
      {outcome.verdict === "unknown" ? `no verdict, ${total}` : outcome.verdict}
    </span>
  );
}

/** Makes a strategy that of the main run, with all its views. */
export function inspect(select: Selection): void {
  rerun({ options: { ...options.peek(), domain: domain.peek(), select }, choices: [] });
  setView("tab", "refinement");
}
