// The rule for exercises, on a worker: it compiles programs, which must not hold up the page.

import initialise, { grade, probes } from "../../pkg/heaplight.js";
import type { Request, Submission } from "../generated/types.ts";

export type Call = { module: WebAssembly.Module; task: Request } & (
  | { probes: Request }
  | { grade: Submission }
);

addEventListener("message", ({ data: call }: MessageEvent<Call>) => {
  initialise({ module_or_path: call.module })
    .then(() =>
      postMessage("probes" in call ? probes(call.task, call.probes) : grade(call.task, call.grade)),
    )
    .catch(reportError);
});
