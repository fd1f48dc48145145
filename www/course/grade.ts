import { useEffect, useState } from "preact/hooks";
import type { Grade, Request } from "../generated/types.ts";
import { Run } from "../run/run.ts";
import { engineOf, loadBuild } from "../run/wasm.ts";
import { notify } from "../state/notices.ts";
import { mainRun, request } from "../state/workspace.ts";
import { gradeRun, type Rules } from "./grading.ts";
import type { Call } from "./rules.ts";

const PAUSE_MILLISECONDS = 200;

function rulesOnWorkers(signal: AbortSignal): Rules {
  const ask = async <Answer>(call: (module: WebAssembly.Module) => Call) => {
    const message = call(await loadBuild("whole"));
    signal.throwIfAborted();
    const worker = new Worker(new URL("./rules.ts", import.meta.url), { type: "module" });
    return new Promise<Answer>((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = reject;
      signal.onabort = reject;
      worker.postMessage(message);
    }).finally(() => worker.terminate());
  };
  return {
    engineOf,
    probes: (task, probes) => ask((module) => ({ module, task, probes })),
    grade: (task, grade) => ask((module) => ({ module, task, grade })),
  };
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
      const grading = gradeRun(rulesOnWorkers(leaving.signal), task, own, examine);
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
