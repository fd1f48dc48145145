// Z3 is compiled with Emscripten's JavaScript exceptions: every C++ call that may throw leaves
// WebAssembly for an imported `invoke_*` function, which makes the call inside a `try`. Those crossings
// take about a third of Z3's time, so here the same functions are generated in WebAssembly.

import { type Bytes, encodeNumber, encodeSection, encodeSized } from "./encoding.ts";

const TYPES: Record<string, number> = { i: 0x7f, j: 0x7e, f: 0x7d, d: 0x7c };
const SECTION = { type: 1, import: 2, function: 3, table: 4, export: 7, code: 10 };
const KIND = { function: 0, table: 1, tag: 4 };
const FUNCTION_TYPE = 0x60;
const TABLE_OF_FUNCTIONS = [0x70, 0];
const OP = {
  try: 0x06,
  catch: 0x07,
  end: 0x0b,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  localGet: 0x20,
  localSet: 0x21,
  i32Const: 0x41,
};
const NO_RESULT = 0x40;

/** The imports that raise a C++ exception. Whatever else is thrown must reach the caller. */
const THROWERS = /^(__cxa_throw|__cxa_rethrow|__resumeException|_emscripten_throw_longjmp)/;

/** Emscripten's notation: the result, then the parameters, as in `vii`. */
type Signature = string;

/**
 * Returns imports for Z3, and a function to call with the instance made from them. Z3 needs its
 * trampolines first, and they need its table, so it imports stubs that `connect` points at them.
 */
export function withTrampolines(imports: WebAssembly.Imports) {
  const env = { ...imports.env };
  const names = Object.keys(env).filter((name) => name.startsWith("invoke_"));
  const signatures = names.map((name) => name.slice("invoke_".length));
  const { table, ...stubs } = new WebAssembly.Instance(stubModule(signatures)).exports;
  Object.assign(env, stubs);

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
    const needs = { z3: z3.exports, host: { tag } } as unknown as WebAssembly.Imports;
    const { exports } = new WebAssembly.Instance(trampolineModule(signatures), needs);
    for (const [index, name] of names.entries())
      (table as WebAssembly.Table).set(index, exports[name]);
  };
  return { imports: { ...imports, env }, connect };
}

/** Each stub hands its arguments to the function in its own slot of a table. */
function stubModule(signatures: Signature[]): WebAssembly.Module {
  const bodies = signatures.map((signature, index) => [
    ...vector([]),
    ...pushLocals(0, signature.length),
    ...[OP.i32Const, ...encodeSmallInteger(index), OP.callIndirect, ...encodeNumber(index), 0],
  ]);
  return assemble([
    [SECTION.type, signatures.map(invokeType)],
    [SECTION.function, signatures.map((_, index) => encodeNumber(index))],
    [SECTION.table, [[...TABLE_OF_FUNCTIONS, ...encodeNumber(signatures.length)]]],
    [SECTION.export, [...invokeExports(signatures, 0), [...text("table"), KIND.table, 0]]],
    [SECTION.code, bodies.map((body) => encodeSized([...body, OP.end]))],
  ]);
}

/** Each trampoline calls its first argument; if that throws, it restores the stack and says so. */
function trampolineModule(signatures: Signature[]): WebAssembly.Module {
  const helpers = {
    emscripten_stack_get_current: "i",
    _emscripten_stack_restore: "vi",
    setThrew: "vii",
  };
  const [getStack, restoreStack, setThrew] = [0, 1, 2];
  const others = [...signatures, ...Object.values(helpers), "v"];
  const typeOf = (signature: Signature) =>
    encodeNumber(signatures.length + others.indexOf(signature));

  const bodies = signatures.map((signature) => {
    const [stack, zero] = [signature.length, signature.length + 1];
    const result = typesOf(signature.charAt(0));
    return [
      ...vector([...typesOf("i"), ...result].map((type) => [1, ...type])),
      ...[OP.call, getStack, OP.localSet, stack],
      ...[OP.try, NO_RESULT, ...pushLocals(1, signature.length), OP.localGet, 0],
      ...[OP.callIndirect, ...typeOf(signature), 0, OP.return],
      ...[OP.catch, 0, OP.localGet, stack, OP.call, restoreStack],
      ...[OP.i32Const, 1, OP.i32Const, 0, OP.call, setThrew, OP.end],
      ...pushLocals(zero, zero + result.length),
    ];
  });
  const imports = [
    ...Object.entries(helpers).map(([name, type]) => [
      ...text("z3"),
      ...text(name),
      KIND.function,
      ...typeOf(type),
    ]),
    [...text("z3"), ...text("__indirect_function_table"), KIND.table, ...TABLE_OF_FUNCTIONS, 0],
    [...text("host"), ...text("tag"), KIND.tag, 0, ...typeOf("v")],
  ];
  return assemble([
    [SECTION.type, [...signatures.map(invokeType), ...others.map(functionType)]],
    [SECTION.import, imports],
    [SECTION.function, signatures.map((_, index) => encodeNumber(index))],
    [SECTION.export, invokeExports(signatures, Object.keys(helpers).length)],
    [SECTION.code, bodies.map((body) => encodeSized([...body, OP.end]))],
  ]);
}

function typesOf(letters: string): Bytes[] {
  return [...letters].flatMap((letter) => (TYPES[letter] ? [[TYPES[letter]]] : []));
}

function functionType(signature: Signature): Bytes {
  const [result, parameters] = [signature.charAt(0), signature.slice(1)];
  return [FUNCTION_TYPE, ...vector(typesOf(parameters)), ...vector(typesOf(result))];
}

/** An `invoke_*` takes the function's index before the function's own parameters. */
function invokeType(signature: Signature): Bytes {
  return functionType(`${signature.charAt(0)}i${signature.slice(1)}`);
}

function invokeExports(signatures: Signature[], first: number): Bytes[] {
  return signatures.map((signature, index) => [
    ...text(`invoke_${signature}`),
    KIND.function,
    ...encodeNumber(first + index),
  ]);
}

function pushLocals(from: number, to: number): Bytes {
  return Array.from({ length: to - from }, (_, offset) => [OP.localGet, from + offset]).flat();
}

/** Signed LEB128, for 0 to 8191. */
function encodeSmallInteger(value: number): Bytes {
  return [(value & 0x7f) | 0x80, value >> 7];
}

function vector(items: Bytes[]): Bytes {
  return [...encodeNumber(items.length), ...items.flat()];
}

function text(name: string): Bytes {
  return encodeSized([...new TextEncoder().encode(name)]);
}

function assemble(sections: [id: number, items: Bytes[]][]): WebAssembly.Module {
  const header = [...new TextEncoder().encode("\0asm"), 1, 0, 0, 0];
  const body = sections.flatMap(([id, items]) => encodeSection(id, vector(items)));
  return new WebAssembly.Module(Uint8Array.from([...header, ...body]));
}
