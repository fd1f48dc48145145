import { useEffect, useMemo } from "preact/hooks";
import type { Exercise, Grade, Request } from "../generated/types.ts";
import { haveSameText, markSolved, savedAnswer, setAnswerAside } from "../state/answers.ts";
import { open, save } from "../state/session.ts";
import { isEdited, programs, view } from "../state/workspace.ts";
import { Prose } from "../ui/Prose.tsx";
import { useGrade } from "./grade.ts";
import { remarkOn } from "./grader.ts";
import { lecturersExercises } from "./lecturer.ts";

function stateOf({ solved, breaches }: Grade) {
  return solved ? "solved" : breaches.length > 0 ? "refused" : "open";
}

/** Tells whether the open answer solves its exercise. */
export function ExerciseBar({ task }: { task: Request }) {
  const withSecrets = lecturersExercises.value.get(view.value.answer ?? "");
  const exercise = useMemo(
    (): Exercise => withSecrets ?? { request: task, hidden: [], wrong: [] },
    [task, withSecrets],
  );
  const grade = useGrade(exercise);
  useEffect(() => {
    if (!grade) return;
    save();
    const saved = savedAnswer(view.value);
    if (saved && haveSameText(saved, programs.value)) markSolved(view.value, grade.solved);
  }, [grade]);
  const startAgain = () => {
    save();
    const { feedback: _, ...rest } = view.value;
    if (setAnswerAside(rest)) open({ request: task, step: null, view: rest });
  };
  const feedback = isEdited.value ? undefined : view.value.feedback;
  const state = feedback ? "refused" : grade && stateOf(grade);
  return (
    <section class="exercise" aria-label="Exercise" data-exercise={state}>
      <p aria-live="polite">
        {state === "solved" ? (
          <strong>✓ Exercise solved</strong>
        ) : feedback || (grade && state === "refused") ? (
          <>
            <strong>✕ Not accepted.</strong>{" "}
            <Prose text={feedback ?? (grade ? remarkOn(grade) : "")} />
          </>
        ) : (
          <>
            <strong>Exercise.</strong> Make it verify, but keep the shaded lines.
          </>
        )}
      </p>
      <button type="button" class="button small" popovertarget="exercise-rules">
        Rules
      </button>
      <Rules task={task} />
      <button
        type="button"
        class="button small"
        title="Your text is kept among the drafts"
        onClick={startAgain}
      >
        Start again
      </button>
    </section>
  );
}

function Rules({ task }: { task: Request }) {
  const allowed = task.programs
    .flatMap(({ text }) => text.match(/(?<=\/\/ allow:).*/g) ?? [])
    .join();
  const rules = {
    preconditions: "Add a precondition only where the task leaves the contract to you.",
    assumptions:
      "Take nothing on trust: no `assume`, `inhale`, axiom or member without a body, and in C no `exit`.",
    endless:
      "Your loops and recursion must end. A plain measure is found for you; otherwise write `decreases`.",
    jumps: "Do not jump past the shaded lines.",
  };
  const inForce = Object.entries(rules).filter(([name]) => !allowed.includes(name));
  return (
    <div id="exercise-rules" class="popover exercise-rules" popover="auto">
      <h2 class="eyebrow">Rules of the exercise</h2>
      <ul>
        <li>The program must verify, with the options that the task sets.</li>
        <li>The shaded lines keep their text and their meaning. Layout and comments are free.</li>
        {inForce.map(([name, rule]) => (
          <li key={name}>
            <Prose text={rule} />
          </li>
        ))}
        <li>Helpers, lemmas and macros of your own are welcome.</li>
      </ul>
    </div>
  );
}
