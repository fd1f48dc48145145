// Calls Z3's WebAssembly build synchronously. Z3 then starts no thread, so the page needs no
// cross-origin isolation. Scripts must never set `:timeout`, which would start one.

import { Contexts, type Z3Exports } from "./contexts.ts";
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

export const PAGES_PER_MEBIBYTE = 16;

/** Z3's memory cannot grow, so it gets the largest of these that the host grants. */
export const MEMORY_MEBIBYTES = [2048, 1024, 512, 256] as const;

function reserveMemory(): WebAssembly.Memory {
  for (const mebibytes of MEMORY_MEBIBYTES) {
    const pages = mebibytes * PAGES_PER_MEBIBYTE;
    try {
      return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    } catch {
      // Phones and tablets refuse the larger sizes.
    }
  }
  throw new Error("there is not enough free memory");
}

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
