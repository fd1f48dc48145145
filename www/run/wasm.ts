// The verifier's module. The page has an instance of its own for links and highlighting, which
// must work while a worker is busy.

import initialise from "../../pkg/heaplight.js";
import address from "../../pkg/heaplight_bg.wasm?url";

/** Compiles while the bytes arrive, whichever type the host gave them. */
export function compile(bytes: ReadableStream | null): Promise<WebAssembly.Module> {
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(bytes, { headers }));
}

export const verifierModule = await compile((await fetch(address)).body);
await initialise({ module_or_path: verifierModule });

export {
  completeOptions,
  decodeLink,
  encodeLink,
  engineOf,
  grade,
  highlight,
  languageOf,
  readLesson,
} from "../../pkg/heaplight.js";
