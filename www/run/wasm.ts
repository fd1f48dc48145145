// The verifier's two modules. The page has an instance of the small one for links and highlighting,
// which must work while a worker is busy.

import wholeAddress from "../../pkg/heaplight_bg.wasm?url";
import initialise from "../../pkg/starter.js";
import starterAddress from "../../pkg/starter_bg.wasm?url";
import type { Build } from "../worker/protocol.ts";

/** Compiles while the bytes arrive, whichever type the host gave them. */
export function compile(bytes: ReadableStream | null): Promise<WebAssembly.Module> {
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(bytes, { headers }));
}

const modules = new Map<Build, Promise<WebAssembly.Module>>();

/** After a failure, the next call tries again. */
export function loadBuild(build: Build): Promise<WebAssembly.Module> {
  const address = build === "whole" ? wholeAddress : starterAddress;
  const module = modules.get(build) ?? fetch(address).then(({ body }) => compile(body));
  modules.set(build, module);
  module.catch(() => modules.delete(build));
  return module;
}

await initialise({ module_or_path: loadBuild("starter") });

export {
  completeOptions,
  decodeLink,
  encodeLink,
  engineOf,
  highlight,
  languageOf,
  needsAllEngines,
} from "../../pkg/starter.js";
