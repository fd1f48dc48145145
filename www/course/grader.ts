// Grades answers on a worker, in the page and on the command line alike.

import type { Exercise, Grade, Program } from "../generated/types.ts";
import { type Environment, Supervisor } from "../worker/supervisor.ts";

export class Grader {
  private readonly supervisor: Supervisor;

  constructor(environment: Environment) {
    this.supervisor = new Supervisor(environment);
  }

  /** The promise is never settled if another grading starts first. */
  grade(exercise: Exercise, programs: Program[]): Promise<Grade> {
    const job = { request: { ...exercise.request, programs }, exercise };
    return new Promise((resolve) => {
      this.supervisor.start(job, ({ status, grade }) => {
        if (status.phase === "finished") resolve(grade ?? unfinished(status.outcome.reason));
      });
    });
  }

  dismiss(): void {
    this.supervisor.dismiss();
  }
}

function unfinished(reason: string | null): Grade {
  const message = `The grading could not finish. ${reason ?? ""}`.trim();
  return {
    solved: false,
    verdict: "unknown",
    breaches: [{ line: 1, message }],
    error: null,
    step: null,
  };
}

/** The first thing that keeps an answer from being solved, as a sentence. */
export function remarkOn({ breaches, error, verdict }: Grade): string {
  const fault = breaches[0] ?? error;
  return fault ? `Line ${fault.line}: ${fault.message}` : `The verdict is ${verdict}.`;
}
