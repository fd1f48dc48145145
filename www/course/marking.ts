// The lecturer's two jobs, in the page and on the command line alike: to check a sheet before it
// goes out, and to mark what comes back. The whole module must be initialised.

import { collect, encodeLink, tabulate } from "../../pkg/heaplight.js";
import type {
  Exercise,
  Grade,
  Lesson,
  LessonListing,
  Link,
  Marked,
  Marks,
  Program,
  Request,
  Submission,
  Ungraded,
} from "../generated/types.ts";
import { type Grader, remarkOn } from "./grader.ts";

/** What `view.lesson` is while the sheet in `view.sheet` is being read. */
export const SHEET = "sheet";

/** One answer may not hold up a class for longer. */
export const SECONDS_PER_ANSWER = 60;

export interface ClassResult extends Marks {
  ungraded: Ungraded[];
}

export function listingsOf({ blocks }: Lesson): LessonListing[] {
  return blocks.flatMap((block) => ("listing" in block ? [block.listing] : []));
}

export function exercisesOf(sheet: Lesson): LessonListing[] {
  return listingsOf(sheet).filter(({ points }) => points !== null);
}

export function solutionOf({ request, solution }: LessonListing): Program[] {
  return request.programs.map((given) => solution.find(({ name }) => name === given.name) ?? given);
}

export function fragmentOf(request: Request): string {
  return encodeLink({ request, step: null, view: {} });
}

/** The link to a lesson's program. `owner` is the lesson's id, or the sheet's title. */
export function linkToListing(owner: string, listing: LessonListing, view: Link["view"]): Link {
  const { request, name, points, tab } = listing;
  const exercise =
    points === null ? {} : { exercise: fragmentOf(request), answer: `${owner}/${name}` };
  return { request, step: null, view: { ...(tab ? { tab } : {}), ...view, ...exercise } };
}

/** It holds the sheet without its secrets, and opens the first exercise. */
export function studentsLink(sheet: Lesson): Link {
  const first = exercisesOf(sheet)[0] ?? listingsOf(sheet)[0];
  if (!first) throw new Error("The sheet has no program. Its fences need `file=NAME`.");
  return linkToListing(sheet.title, first, { lesson: SHEET, sheet: sheet.forStudents });
}

/** A sentence for each exercise whose model solution fails, or whose blank task passes. */
export async function faultsOf(sheet: Lesson, grader: Grader): Promise<string[]> {
  const faults: string[] = [];
  for (const exercise of exercisesOf(sheet)) {
    const name = `\`${exercise.name}\``;
    if ((await grader.grade(exercise, exercise.request.programs)).solved) {
      faults.push(`${name} is solved already as it stands.`);
    } else if (exercise.solution.length === 0) {
      faults.push(`${name} has no model solution, so nobody knows that it can be solved.`);
    } else {
      const grade = await grader.grade(exercise, solutionOf(exercise));
      if (!grade.solved) faults.push(`The solution of ${name} is not accepted. ${remarkOn(grade)}`);
    }
  }
  return faults;
}

/** Grades on all graders at once, and keeps the order. `tell` hears how many are done. */
export async function gradeEach(
  exercises: Exercise[],
  submissions: Submission[],
  graders: Grader[],
  tell: (done: number, all: number) => void = () => {},
): Promise<[Submission, Grade][]> {
  const waiting = submissions.entries();
  const results: [Submission, Grade][] = [];
  let done = 0;
  const work = async (grader: Grader) => {
    for (const [index, submission] of waiting) {
      const exercise = exercises[submission.exercise];
      if (exercise)
        results[index] = [submission, await grader.grade(exercise, submission.programs)];
      tell(++done, submissions.length);
    }
  };
  await Promise.all(graders.map(work));
  return results;
}

/** `base` is the page's address, for the feedback links. */
export async function markClass(
  sheet: Lesson,
  files: Program[],
  graders: Grader[],
  base: string,
  tell?: (done: number, all: number) => void,
): Promise<ClassResult> {
  const exercises = exercisesOf(sheet);
  const tasks = exercises.map(({ request }) => request);
  const { submissions, ungraded } = collect(tasks, files);
  const graded = await gradeEach(exercises, submissions, graders, tell);
  const marked = graded.flatMap(([{ student, exercise, programs }, grade]): Marked[] => {
    const task = tasks[exercise];
    if (!task) return [];
    const remark = grade.solved ? {} : { feedback: remarkOn(grade) };
    const view = { exercise: fragmentOf(task), ...remark };
    const link = encodeLink({ request: { ...task, programs }, step: grade.step, view });
    return [{ student, exercise, grade, feedback: `${base}#${link}` }];
  });
  const columns = exercises.map(({ name, points }): [string, number] => [name, points ?? 0]);
  return { ...tabulate(columns, marked), ungraded };
}
