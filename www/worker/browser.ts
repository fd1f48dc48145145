// The page's worker.

import * as whole from "../../pkg/heaplight.js";
import * as starter from "../../pkg/starter.js";
import z3Script from "../generated/z3.js?url";
import { createHost } from "./host.ts";

// A message comes back sooner than a timer, which browsers delay by 4 ms.
const { port1, port2 } = new MessageChannel();
const paused: (() => void)[] = [];
port1.onmessage = () => paused.shift()?.();

const obey = createHost({
  bindings: (build) => ({ starter, whole })[build],
  post: (notice) => postMessage(notice),
  pause: () =>
    new Promise((resume) => {
      paused.push(resume);
      port2.postMessage(null);
    }),
  loadZ3Factory: async () => (await import(/* @vite-ignore */ z3Script)).default,
});

addEventListener("message", (event) => obey(event.data));
