// Calls Z3's WebAssembly build synchronously. Z3 then starts no thread, so the page needs no
// cross-origin isolation. Scripts must never set `:timeout`, which would start one.

import { Contexts, type Z3Exports } from "./contexts.ts";
import { reserveMemory } from "./memory.ts";
import { withTrampolines } from "./trampolines.ts";

interface Z3Settings {
  wasmMemory: WebAssembly.Memory;
  print(text: string): void;
  printErr(text: string): void;
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): void;
}

/** The function that z3-solver's `z3-built.js` defines. */
export type Z3Factory = (settings: Z3Settings) => Promise<Z3Exports>;

/** Evaluates SMT-LIB. After it has thrown, Z3 must be started anew. */
export type Evaluate = (script: string) => string;

export async function startZ3(factory: Z3Factory, module: WebAssembly.Module): Promise<Evaluate> {
  let instance: WebAssembly.Instance | undefined;
  const z3 = await new Promise<Z3Exports>((resolve, reject) => {
    factory({
      wasmMemory: reserveMemory(),
      print: () => {},
      printErr: () => {},
      instantiateWasm: (plainImports, receive) => {
        const { imports, connect } = withTrampolines(plainImports);
        WebAssembly.instantiate(module, imports)
          .then((made) => {
            instance = made;
            connect(made);
            receive(made, module);
          })
          .catch(reject);
      },
    }).then(resolve, reject);
  });
  const stackBase = instance?.exports.emscripten_stack_get_base as () => number;
  const contexts = new Contexts(z3, stackBase());
  return (script) => contexts.evaluate(script);
}
