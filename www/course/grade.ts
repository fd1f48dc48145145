import { useEffect, useMemo, useState } from "preact/hooks";
import type { Exercise, Grade, Program } from "../generated/types.ts";
import { environment } from "../run/run.ts";
import { mainRun, programs } from "../state/workspace.ts";
import { Grader } from "./grader.ts";

const PAUSE_MILLISECONDS = 200;

/** The grade of the workspace, once its run has finished and typing has paused. */
export function useGrade(exercise: Exercise): Grade | undefined {
  const [latest, setLatest] = useState<{ programs: Program[]; exercise: Exercise; grade: Grade }>();
  const grader = useMemo(() => new Grader(environment), []);
  useEffect(() => () => grader.dismiss(), [grader]);
  const own = programs.value;
  const isFinished = mainRun.isFinished.value;
  useEffect(() => {
    if (!isFinished) return;
    const timer = setTimeout(async () => {
      setLatest({ programs: own, exercise, grade: await grader.grade(exercise, own) });
    }, PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [exercise, own, isFinished]);
  return latest?.programs === own && latest.exercise === exercise ? latest.grade : undefined;
}
