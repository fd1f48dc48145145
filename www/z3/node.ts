// Finds Z3 in the z3-solver package.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Z3Factory } from "./bridge.ts";

const require = createRequire(import.meta.url);

export const z3Paths = {
  script: require.resolve("z3-solver/build/z3-built.js"),
  binary: require.resolve("z3-solver/build/z3-built.wasm"),
};

export function loadZ3Factory(): Z3Factory {
  return require(z3Paths.script);
}

export async function compileZ3(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(z3Paths.binary));
}
