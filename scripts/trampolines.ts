// Writes Z3's `invoke_*` functions in WebAssembly's text format, and assembles them.
// `www/z3/trampolines.ts` says what they are for.

import { readFileSync, writeFileSync } from "node:fs";
import binaryen from "binaryen";
import { z3Paths } from "../www/z3/node.ts";

/** Emscripten names a signature by a letter for the result and one for each parameter: `vii`. */
const TYPES: Record<string, string> = { v: "", i: "i32", j: "i64", f: "f32", d: "f64" };

function describe(name: string) {
  const [result = "", ...parameters] = [...name.slice("invoke_".length)].map((it) => TYPES[it]);
  return {
    result,
    type: `(param ${parameters.join(" ")}) (result ${result})`,
    /** An `invoke_*` takes the callee's index before the callee's own parameters. */
    invokeType: `(param i32 ${parameters.join(" ")}) (result ${result})`,
    forwarded: parameters.map((_, index) => `(local.get ${index + 1})`).join(" "),
  };
}

/** Hands its arguments to the function in its own slot. */
function stub(name: string, slot: number): string {
  const { invokeType, forwarded } = describe(name);
  return `(func (export "${name}") ${invokeType}
    (call_indirect $slots ${invokeType} (local.get 0) ${forwarded} (i32.const ${slot})))`;
}

/** Calls its first argument. If that throws, it restores the stack and says so. */
function trampoline(name: string): string {
  const { result, type, invokeType, forwarded } = describe(name);
  return `(func $${name} ${invokeType} (local $stack i32)
    (local.set $stack (call $getStack))
    (try (result ${result})
      (do (call_indirect $functions ${type} ${forwarded} (local.get 0)))
      (catch $exception
        (call $restoreStack (local.get $stack))
        (call $setThrew (i32.const 1) (i32.const 0))
        ${result && `(${result}.const 0)`})))`;
}

function assemble(fields: string): string {
  const module = binaryen.parseText(`(module ${fields})`);
  const { ExceptionHandling, ReferenceTypes, BulkMemory } = binaryen.Features;
  module.setFeatures(ExceptionHandling | ReferenceTypes | BulkMemory);
  return Buffer.from(module.emitBinary()).toString("base64");
}

const imports = WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(z3Paths.binary)));
const names = imports.map(({ name }) => name).filter((name) => name.startsWith("invoke_"));

const stubs = assemble(`
  (table $slots (export "slots") ${names.length} funcref)
  ${names.map(stub).join("\n")}`);

const trampolines = assemble(`
  (import "z3" "emscripten_stack_get_current" (func $getStack (result i32)))
  (import "z3" "_emscripten_stack_restore" (func $restoreStack (param i32)))
  (import "z3" "setThrew" (func $setThrew (param i32 i32)))
  (import "z3" "__indirect_function_table" (table $functions 0 funcref))
  (import "host" "slots" (table $slots 0 funcref))
  (import "host" "tag" (tag $exception))
  (elem (table $slots) (i32.const 0) func ${names.map((name) => `$${name}`).join(" ")})
  ${names.map(trampoline).join("\n")}`);

writeFileSync("www/generated/trampolines.json", JSON.stringify({ stubs, trampolines }));
