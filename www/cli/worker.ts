// The command line's worker.

import { setImmediate } from "node:timers/promises";
import { parentPort } from "node:worker_threads";
import * as whole from "../../pkg/heaplight.js";
import { createHost } from "../worker/host.ts";
import { loadZ3Factory } from "../z3/node.ts";

parentPort?.on(
  "message",
  createHost({
    bindings: () => whole,
    post: (notice) => parentPort?.postMessage(notice),
    pause: () => setImmediate(),
    loadZ3Factory: async () => loadZ3Factory(),
  }),
);
