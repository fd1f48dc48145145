import { useMemo } from "preact/hooks";
import { type Annotation, pointsAt, reveal, useAnnotations } from "../editor/annotations.ts";
import { spanOf } from "../editor/offsets.ts";
import { useSettledAnswer } from "../explain/settled.ts";
import type { Doubt, Program, Request } from "../generated/types.ts";
import { decodeLink } from "../run/wasm.ts";
import { open } from "../state/session.ts";
import { engine, mainRun, programs, view } from "../state/workspace.ts";
import { Prose } from "../ui/Prose.tsx";
import { useGrade } from "./grade.ts";

/** What a verdict leaves unsaid: proofs that are vacuous, and whether an exercise is solved. */
export function Remarks() {
  const isSymex = engine.value === "symex";
  const doubts = useSettledAnswer(mainRun, isSymex ? "doubts" : null);
  const fragment = view.value.exercise;
  const task = useMemo(() => taskIn(fragment), [fragment]);
  useAnnotations(programs.value, fixedLines);
  return (
    <>
      <Doubts doubts={doubts ?? []} />
      {task && <Exercise task={task} />}
    </>
  );
}

function taskIn(fragment: string | undefined): Request | undefined {
  try {
    return fragment === undefined ? undefined : decodeLink(fragment).request;
  } catch {
    return undefined;
  }
}

function fixedLines(all: Program[]): Annotation[] {
  return all.flatMap(({ text }, file) => {
    let isFixed = false;
    if (!text.includes("// begin fixed")) return [];
    return [...text.matchAll(/^.*/gm)].flatMap(({ 0: line, index }) => {
      const isShaded = isFixed || line.includes("// begin fixed");
      isFixed = isShaded && !line.includes("// end fixed");
      const span = spanOf(all, { file, from: index, to: index });
      return isShaded ? [{ span, line: "fixed-line" }] : [];
    });
  });
}

function Doubts({ doubts }: { doubts: Doubt[] }) {
  if (doubts.length === 0) return null;
  return (
    <ul class="problems" aria-label="Warnings">
      {doubts.map(({ span, line, message }) => (
        <li key={span.start} {...pointsAt(span)}>
          <button type="button" class="problem warning" onClick={() => reveal(span)}>
            <span class="problem-place">! Line {line}</span>
            <span>
              <Prose text={message} />
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}

function Exercise({ task }: { task: Request }) {
  const result = useGrade(task);
  const [breach] = result?.breaches ?? [];
  const isRefused = breach && result?.verdict !== "rejected";
  const state = result && (result.solved ? "solved" : isRefused ? "refused" : "open");
  return (
    <section class="exercise" aria-label="Exercise" data-exercise={state}>
      <p aria-live="polite">
        {state === "solved" ? (
          <strong>✓ Exercise solved</strong>
        ) : isRefused ? (
          <>
            <strong>✕ Not accepted.</strong> Line {breach.line}: <Prose text={breach.message} />
          </>
        ) : (
          <>
            <strong>Exercise.</strong> Make it verify, and leave the shaded lines as they are.
          </>
        )}
      </p>
      <button
        type="button"
        class="button"
        onClick={() => open({ request: task, step: null, view: view.value })}
      >
        Start again
      </button>
    </section>
  );
}
