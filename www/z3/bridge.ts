// Calls Z3's WebAssembly build synchronously. Z3 then starts no thread, so the page needs no
// cross-origin isolation. Scripts must never set `:timeout`, which would start one.

import { withTrampolines } from "./trampolines.ts";

/** The part of Z3's Emscripten module that the bridge uses. */
interface Z3Exports {
  HEAPU8: Uint8Array;
  UTF8ToString(pointer: number): string;
  _malloc(bytes: number): number;
  _free(pointer: number): void;
  _set_noop_error_handler(context: number): void;
  _Z3_mk_config(): number;
  _Z3_del_config(config: number): void;
  _Z3_mk_context(config: number): number;
  _Z3_eval_smtlib2_string(context: number, script: number): number;
}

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

/** Evaluates SMT-LIB in one lasting context. After it has thrown, Z3 must be started anew. */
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
  const z3 = await new Promise<Z3Exports>((resolve, reject) => {
    factory({
      wasmMemory: reserveMemory(),
      print: () => {},
      printErr: () => {},
      instantiateWasm: (plainImports, receive) => {
        const { imports, connect } = withTrampolines(plainImports);
        WebAssembly.instantiate(module, imports)
          .then((instance) => {
            connect(instance);
            receive(instance, module);
          })
          .catch(reject);
      },
    }).then(resolve, reject);
  });
  const config = z3._Z3_mk_config();
  const context = z3._Z3_mk_context(config);
  z3._Z3_del_config(config);
  z3._set_noop_error_handler(context);

  const encoder = new TextEncoder();
  return (script) => {
    // Emscripten's own string passing uses the stack, which a long script overflows.
    const bytes = encoder.encode(`${script}\0`);
    const pointer = z3._malloc(bytes.length);
    if (pointer === 0) throw new Error("out of memory");
    z3.HEAPU8.set(bytes, pointer);
    const answer = z3.UTF8ToString(z3._Z3_eval_smtlib2_string(context, pointer));
    z3._free(pointer);
    return answer;
  };
}
