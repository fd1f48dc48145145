import {
  ChevronLeft,
  ChevronRight,
  CornerLeftUp,
  CornerRightDown,
  Pause,
  Play,
  SkipBack,
} from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { useAnnotations } from "../editor/annotations.ts";
import type { Run } from "../run/run.ts";
import { IconButton } from "../ui/controls.tsx";
import { handleKey } from "./keys.ts";
import { Playback } from "./playback.ts";
import { Track } from "./Track.tsx";
import "./timeline.css";

const SPEEDS = [0.5, 1, 2, 4, 16];

/** The main timeline takes keys from anywhere in the page; any other only while it has the focus. */
export function Timeline({ run, isMain = false }: { run: Run; isMain?: boolean }) {
  const playback = useMemo(() => new Playback(run), [run]);
  const request = run.request.value;
  useEffect(() => playback.pause, [playback, request]);
  useEffect(() => {
    const listen = (event: KeyboardEvent) => handleKey(playback, event);
    if (isMain) addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, [playback, isMain]);

  const place = run.place.value;
  useAnnotations(isMain ? place : null, (place) => {
    const span = place?.name.span;
    return span
      ? [
          { span, mark: "current-step" },
          { span, line: "current-line" },
        ]
      : [];
  });

  const steps = run.status.value?.steps ?? 0;
  const isPlaying = playback.isPlaying.value;
  const manually = (action: () => unknown) => () => {
    playback.pause();
    action();
  };
  const isFirst = !place || place.id === 0;
  return (
    <section
      class="timeline"
      aria-label="Timeline"
      onKeyDown={(event) => handleKey(playback, event)}
    >
      <div class="timeline-buttons">
        <IconButton
          icon={SkipBack}
          label="First step"
          shortcut="Home"
          disabled={isFirst}
          onClick={manually(playback.first)}
        />
        <IconButton
          icon={ChevronLeft}
          label="Step back"
          shortcut="←"
          disabled={isFirst}
          onClick={manually(playback.back)}
        />
        <IconButton
          icon={isPlaying ? Pause : Play}
          label={isPlaying ? "Pause" : "Play"}
          shortcut="Space"
          class="play"
          disabled={!place}
          onClick={playback.toggle}
        />
        <IconButton
          icon={ChevronRight}
          label="Step forward"
          shortcut="→"
          disabled={!place || place.id + 1 >= steps}
          onClick={manually(playback.forward)}
        />
        <IconButton
          icon={CornerRightDown}
          label="Step into"
          shortcut="↓"
          disabled={!place?.hasInnerSteps}
          onClick={manually(playback.into)}
        />
        <IconButton
          icon={CornerLeftUp}
          label="Step out"
          shortcut="↑"
          disabled={!place?.depth}
          onClick={manually(playback.out)}
        />
      </div>
      <Track run={run} onSeek={(step) => manually(() => playback.to(step))()} />
      <span class="timeline-count">
        <strong>{place ? (place.id + 1).toLocaleString("en") : 0}</strong> /{" "}
        {steps.toLocaleString("en")}
      </span>
      <select
        aria-label="Speed"
        value={playback.speed.value}
        onChange={(event) => {
          playback.speed.value = Number(event.currentTarget.value);
        }}
      >
        {SPEEDS.map((speed) => (
          <option key={speed} value={speed}>
            {speed}×
          </option>
        ))}
      </select>
    </section>
  );
}
