import { useEffect, useState } from "preact/hooks";
import type { Grade, Request } from "../generated/types.ts";
import { Run } from "../run/run.ts";
import { loadBuild } from "../run/wasm.ts";
import { notify } from "../state/notices.ts";
import { mainRun, request } from "../state/workspace.ts";
import { gradeRun, type Rules } from "./grading.ts";

const PAUSE_MILLISECONDS = 200;

async function loadRules(): Promise<Rules> {
  const whole = await import("../../pkg/heaplight.js");
  await whole.default({ module_or_path: await loadBuild("whole") });
  return whole;
}

/** The grade of the workspace, once its run has finished and typing has paused. */
export function useGrade(task: Request): Grade | undefined {
  const [latest, setLatest] = useState<{ request: Request; grade: Grade }>();
  const own = request.value;
  const verdict = mainRun.isFinished.value ? mainRun.status.value?.outcome.verdict : undefined;
  useEffect(() => {
    if (!verdict) return;
    const [prober, leaving] = [new Run(), new AbortController()];
    const examine = async (variant: Request) => {
      leaving.signal.throwIfAborted();
      const run = variant === own ? mainRun : prober;
      const probed = run === mainRun ? verdict : (await run.start(variant))?.outcome.verdict;
      return { verdict: probed ?? "unknown", doubts: () => run.inspect("symex", "doubts") };
    };
    const timer = setTimeout(async () => {
      const grading = loadRules().then((rules) => gradeRun(rules, task, own, examine));
      const grade = await grading.catch(() => undefined);
      prober.dispose();
      if (leaving.signal.aborted) return;
      if (grade) setLatest({ request: own, grade });
      else
        notify("The exercise could not be graded. Check the connection, and run again.", "problem");
    }, PAUSE_MILLISECONDS);
    return () => {
      clearTimeout(timer);
      leaving.abort();
      prober.dispose();
    };
  }, [task, own, verdict]);
  return verdict && latest?.request === own ? latest.grade : undefined;
}
