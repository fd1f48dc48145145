import { useMemo } from "preact/hooks";
import { type Annotation, useAnnotations } from "../editor/annotations.ts";
import { spanOf } from "../editor/offsets.ts";
import type { Program } from "../generated/types.ts";
import { taskOf } from "../state/answers.ts";
import { programs, view } from "../state/workspace.ts";
import { ExerciseBar } from "./ExerciseBar.tsx";

/** Whether an exercise is solved, which a verdict leaves unsaid. */
export function Remarks() {
  const fragment = view.value.exercise;
  const task = useMemo(() => taskOf(view.value), [fragment]);
  useAnnotations(programs.value, fixedLines);
  return task ? <ExerciseBar task={task} /> : null;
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
