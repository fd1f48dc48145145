// Prepares z3-solver's files for the page.

import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { minifySync } from "vite";
import { MEMORY_MEBIBYTES, PAGES_PER_MEBIBYTE } from "../www/z3/memory.ts";
import { z3Paths } from "../www/z3/node.ts";
import { decodeNumber, encodeNumber, strip } from "./sections.ts";
import { run } from "./shell.ts";

/** Not `.gz`, which some hosts unpack on the way and others do not. */
const BINARY = "www/generated/z3.bin";

const FEATURES = [
  "threads",
  "bulk-memory",
  "bulk-memory-opt",
  "exception-handling",
  "sign-ext",
  "mutable-globals",
  "nontrapping-float-to-int",
  "multivalue",
  "reference-types",
];

/** These take 20 seconds. All of `-Os` takes six minutes, and saves only 4% more. */
const PASSES = [
  "duplicate-function-elimination",
  "remove-unused-module-elements",
  "coalesce-locals",
  "reorder-locals",
  "duplicate-function-elimination",
  "reorder-functions",
];

export async function prepareZ3(): Promise<void> {
  const isOlder = (path: string) => statSync(path).mtimeMs < statSync(BINARY).mtimeMs;
  const inputs = [z3Paths.binary, "scripts/z3.ts", "scripts/trampolines.ts"];
  if (existsSync(BINARY) && inputs.every(isOlder)) return;
  await import("./trampolines.ts");
  const script = `${readFileSync(z3Paths.script, "utf8")}\nexport default initZ3;`;
  writeFileSync("www/generated/z3.js", minifySync("z3.js", script).code);
  const packed = gzipSync(strip(optimised(), lowerMemory), { level: 9 });
  writeFileSync("www/generated/z3.json", JSON.stringify({ bytes: packed.length }));
  writeFileSync(BINARY, packed);
}

function optimised(): Buffer {
  const output = "www/generated/z3.wasm";
  const flags = [...FEATURES.map((name) => `--enable-${name}`), ...PASSES.map((it) => `--${it}`)];
  run("node", "node_modules/binaryen/bin/wasm-opt", ...flags, z3Paths.binary, "-o", output);
  const binary = readFileSync(output);
  rmSync(output);
  return binary;
}

/** Lets the binary start in less memory. */
function lowerMemory(imports: Buffer): Buffer {
  const importOfSharedMemory = Buffer.from("\x03env\x06memory\x02\x03");
  const found = imports.indexOf(importOfSharedMemory);
  if (found < 0) throw new Error("Z3 no longer imports its memory in the expected way.");
  const minimum = found + importOfSharedMemory.length;
  const [, maximum] = decodeNumber(imports, minimum);
  const pages = Uint8Array.from(encodeNumber(Math.min(...MEMORY_MEBIBYTES) * PAGES_PER_MEBIBYTE));
  return Buffer.concat([imports.subarray(0, minimum), pages, imports.subarray(maximum)]);
}
