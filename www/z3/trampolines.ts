// Z3 is compiled with Emscripten's JavaScript exceptions: every C++ call that may throw leaves
// WebAssembly for an imported `invoke_*` function, which makes the call inside a `try`. Those crossings
// take about a third of Z3's time, so Z3 gets the same functions in WebAssembly instead.
// `scripts/trampolines.ts` writes them.

import binaries from "../generated/trampolines.json";

/** The imports that raise a C++ exception. Whatever else is thrown must reach the caller. */
const THROWERS = /^(__cxa_throw|__cxa_rethrow|__resumeException|_emscripten_throw_longjmp)/;

function instantiate(base64: string, imports?: WebAssembly.Imports): WebAssembly.Exports {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), imports).exports;
}

/**
 * Returns imports for Z3, and a function to call with the instance made from them. Z3 needs its
 * trampolines first, and they need its table, so it imports stubs that `connect` points at them.
 */
export function withTrampolines(imports: WebAssembly.Imports) {
  const { slots, ...stubs } = instantiate(binaries.stubs);
  const env = { ...imports.env, ...stubs };

  const tag = new WebAssembly.Tag({ parameters: [] });
  const exception = new WebAssembly.Exception(tag, []);
  for (const [name, raise] of Object.entries(env)) {
    if (!THROWERS.test(name) || typeof raise !== "function") continue;
    env[name] = (...args: number[]) => {
      try {
        raise(...args);
      } catch (thrown) {
        throw thrown instanceof WebAssembly.RuntimeError ? thrown : exception;
      }
    };
  }

  const connect = (z3: WebAssembly.Instance) => {
    const needs = { z3: z3.exports, host: { tag, slots } };
    instantiate(binaries.trampolines, needs as unknown as WebAssembly.Imports);
  };
  return { imports: { ...imports, env }, connect };
}
