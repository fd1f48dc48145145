// Prepares z3-solver's files for the page.

import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { minifySync } from "vite";
import { MEMORY_MEBIBYTES, PAGES_PER_MEBIBYTE } from "../www/z3/bridge.ts";
import { encodeNumber, encodeSection } from "../www/z3/encoding.ts";
import { z3Paths } from "../www/z3/node.ts";

const CUSTOM_SECTION = 0;
const IMPORT_SECTION = 2;
const HEADER_BYTES = 8;

/** Not `.gz`, which some hosts unpack on the way and others do not. */
const BINARY = "www/generated/z3.bin";

export function prepareZ3(): void {
  const isOlder = (path: string) => statSync(path).mtimeMs < statSync(BINARY).mtimeMs;
  if (existsSync(BINARY) && [z3Paths.binary, import.meta.filename].every(isOlder)) return;
  const script = `${readFileSync(z3Paths.script, "utf8")}\nexport default initZ3;`;
  writeFileSync("www/generated/z3.js", minifySync("z3.js", script).code);
  const packed = gzipSync(slim(readFileSync(z3Paths.binary)), { level: 9 });
  writeFileSync("www/generated/z3.json", JSON.stringify({ bytes: packed.length }));
  writeFileSync(BINARY, packed);
}

/** Drops the names of functions, and lets the binary start in less memory. */
function slim(binary: Buffer): Buffer {
  const parts: Uint8Array[] = [binary.subarray(0, HEADER_BYTES)];
  for (let start = HEADER_BYTES; start < binary.length; ) {
    const id = binary.readUint8(start);
    const [length, body] = decodeNumber(binary, start + 1);
    const end = body + length;
    if (id === IMPORT_SECTION) {
      parts.push(Uint8Array.from(encodeSection(id, [...lowerMemory(binary.subarray(body, end))])));
    } else if (id !== CUSTOM_SECTION) parts.push(binary.subarray(start, end));
    start = end;
  }
  return Buffer.concat(parts);
}

function lowerMemory(imports: Buffer): Buffer {
  const importOfSharedMemory = Buffer.from("\x03env\x06memory\x02\x03");
  const found = imports.indexOf(importOfSharedMemory);
  if (found < 0) throw new Error("Z3 no longer imports its memory in the expected way.");
  const minimum = found + importOfSharedMemory.length;
  const [, maximum] = decodeNumber(imports, minimum);
  const pages = Uint8Array.from(encodeNumber(Math.min(...MEMORY_MEBIBYTES) * PAGES_PER_MEBIBYTE));
  return Buffer.concat([imports.subarray(0, minimum), pages, imports.subarray(maximum)]);
}

/** Reads an unsigned LEB128 number, and returns it with the offset after it. */
function decodeNumber(bytes: Buffer, offset: number): [number, number] {
  const byte = bytes.readUint8(offset);
  if (byte < 0x80) return [byte, offset + 1];
  const [rest, end] = decodeNumber(bytes, offset + 1);
  return [(byte & 0x7f) + rest * 0x80, end];
}
