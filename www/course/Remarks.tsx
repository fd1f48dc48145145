import { useMemo } from "preact/hooks";
import { type Annotation, pointsAt, reveal, useAnnotations } from "../editor/annotations.ts";
import { spanOf } from "../editor/offsets.ts";
import { useSettledAnswer } from "../explain/settled.ts";
import type { Doubt, Program } from "../generated/types.ts";
import { taskOf } from "../state/answers.ts";
import { engine, mainRun, programs, view } from "../state/workspace.ts";
import { Prose } from "../ui/Prose.tsx";
import { ExerciseBar } from "./ExerciseBar.tsx";

/** What a verdict leaves unsaid: proofs that are vacuous, and whether an exercise is solved. */
export function Remarks() {
  const isSymex = engine.value === "symex";
  const doubts = useSettledAnswer(mainRun, isSymex ? "doubts" : null);
  const fragment = view.value.exercise;
  const task = useMemo(() => taskOf(view.value), [fragment]);
  useAnnotations(programs.value, fixedLines);
  return (
    <>
      <Doubts doubts={doubts ?? []} />
      {task && <ExerciseBar task={task} />}
    </>
  );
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
