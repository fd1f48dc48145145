import { useMemo } from "preact/hooks";
import type { Landmark } from "../generated/types.ts";
import type { Run } from "../run/run.ts";

/** More marks of a kind than this would only cover one another. */
const MOST_MARKS = 200;

/** A section that is a smaller share of the track has no room for its name. */
const SMALLEST_NAMED = 0.04;

export function Track({ run, onSeek }: { run: Run; onSeek(step: number): void }) {
  const { steps = 0, landmarks } = run.status.value ?? {};
  const step = run.place.value?.id ?? 0;
  const last = Math.max(1, steps - 1);
  const marks = useMemo(() => drawMarks(landmarks ?? [], last), [landmarks, last]);
  const section = landmarks?.findLast((mark) => mark.kind === "section" && mark.step <= step);

  const seek = (event: PointerEvent) => {
    const track = event.currentTarget as HTMLElement;
    if (event.type === "pointerdown") track.setPointerCapture(event.pointerId);
    if (!track.hasPointerCapture(event.pointerId)) return;
    const { left, width } = track.getBoundingClientRect();
    onSeek(Math.round(((event.clientX - left) / width) * last));
  };
  return (
    <div
      class="track"
      role="slider"
      tabIndex={0}
      aria-label="Step"
      aria-disabled={steps === 0}
      aria-valuemin={Math.min(1, steps)}
      aria-valuemax={steps}
      aria-valuenow={Math.min(step + 1, steps)}
      aria-valuetext={`Step ${Math.min(step + 1, steps)} of ${steps}${section ? `, ${section.label}` : ""}`}
      style={{ "--at": Math.min(1, step / last) }}
      onPointerDown={seek}
      onPointerMove={seek}
    >
      <div class="track-rail" />
      {marks}
      {steps > 0 && <div class="track-lamp" />}
    </div>
  );
}

function drawMarks(landmarks: Landmark[], last: number) {
  const visible = (kind: Landmark["kind"]) => {
    const marks = landmarks.filter((mark) => mark.kind === kind);
    const slot = (mark?: Landmark) => mark && Math.floor((mark.step / last) * MOST_MARKS);
    return marks.filter((mark, index) => slot(mark) !== slot(marks[index - 1]));
  };
  const sections = visible("section").map((mark, index, all) => {
    const share = ((all[index + 1]?.step ?? last) - mark.step) / last;
    const style = { left: `${(100 * mark.step) / last}%`, width: `${100 * share}%` };
    return (
      <div key={mark.step} class="track-section" style={style} title={mark.label}>
        {share >= SMALLEST_NAMED && mark.label}
      </div>
    );
  });
  const failures = visible("failure").map(({ step, label }) => (
    <div
      key={`!${step}`}
      class="track-failure"
      style={{ left: `${(100 * step) / last}%` }}
      title={label}
    >
      ✕
    </div>
  ));
  return [...sections, ...failures];
}
