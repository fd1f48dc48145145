import { ChevronLeft, ChevronRight, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { PrecisionEntry } from "../../generated/types.ts";
import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Checkbox, IconButton } from "../../ui/controls.tsx";
import { isAsking, picks, setAsking, undo } from "./choices.ts";
import { Prefixes } from "./Prefixes.tsx";
import { StepNarration, useStep } from "./step.tsx";
import { Typed } from "./Typed.tsx";

export function Refinement({ run }: { run: Run }) {
  const step = useStep(run);
  if (!step) return null;
  const { refinement: index, refinementSteps: steps } = step;
  const isAtRefinement = ["path", "refinement", "verdict"].includes(
    run.place.value?.name.kind ?? "",
  );
  return (
    <>
      {isAtRefinement && <StepNarration step={step} />}
      <div class="toolbar">
        {index !== null && (
          <Pager
            noun="refinement"
            label={`Refinement ${index + 1} of ${steps.length}`}
            at={index}
            count={steps.length}
            onTurn={(to) => run.go({ to: steps[to] ?? 0 })}
          />
        )}
        <span class="spacer" />
        {picks.value.length > 0 && (
          <button type="button" class="button" onClick={undo}>
            <Undo2 /> Undo choice
          </button>
        )}
        <Checkbox label="You choose" checked={isAsking.value} onChange={setAsking} />
      </div>
      {index === null ? (
        <p class="placeholder">This run has met no spurious path, so it has no refinement.</p>
      ) : (
        <Details key={index} run={run} index={index} />
      )}
    </>
  );
}

function Details({ run, index }: { run: Run; index: number }) {
  const [page, setPage] = useState<number | null>(null);
  const [position, setPosition] = useState<number | null>(null);
  const view = useInspection(run, "cegar", { refinement: { index, page } });
  if (!view) return null;
  const typingAt =
    position ?? (view.rows.find((row) => row.isLoopHead) ?? view.rows[0])?.position ?? 0;
  const numbers = view.prefixes.map(({ number }) => number);
  return (
    <>
      {view.pages > 1 && (
        <Pager
          noun="prefixes"
          label={`Prefixes ${numbers[0]} to ${numbers.at(-1)} of ${view.prefixCount}`}
          at={view.page}
          count={view.pages}
          onTurn={setPage}
        />
      )}
      <Prefixes view={view} position={isAsking.value ? typingAt : null} onPosition={setPosition} />
      {isAsking.value && (
        <Typed run={run} index={index} view={view} position={typingAt} onPosition={setPosition} />
      )}
      <div class="precision">
        <Precision
          title="Precision before"
          entries={view.precision.filter(({ isNew }) => !isNew)}
        />
        {!view.isWaiting && <Precision title="Precision after" entries={view.precision} />}
      </div>
    </>
  );
}

function Precision({ title, entries }: { title: string; entries: PrecisionEntry[] }) {
  return (
    <section aria-label={title}>
      <h2 class="eyebrow">{title}</h2>
      {entries.length === 0 && <span class="empty">empty</span>}
      {entries.map(({ text, location, isNew }) => (
        <code key={`${location} ${text}`} class={`chip ${isNew ? "new" : ""}`}>
          {isNew && "+ "}
          {text}
          {location && <small> at {location}</small>}
        </code>
      ))}
    </section>
  );
}

interface PagerProps {
  noun: string;
  label: string;
  at: number;
  count: number;
  onTurn(to: number): void;
}

function Pager({ noun, label, at, count, onTurn }: PagerProps) {
  return (
    <div class="pager">
      <IconButton
        icon={ChevronLeft}
        label={`Previous ${noun}`}
        disabled={at === 0}
        onClick={() => onTurn(at - 1)}
      />
      <b>{label}</b>
      <IconButton
        icon={ChevronRight}
        label={`Next ${noun}`}
        disabled={at + 1 >= count}
        onClick={() => onTurn(at + 1)}
      />
    </div>
  );
}
