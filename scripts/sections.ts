// Rewrites the sections of a WebAssembly binary.

import { encodeSection } from "../www/z3/encoding.ts";

const CUSTOM_SECTION = 0;
const IMPORT_SECTION = 2;
const HEADER_BYTES = 8;

/** Drops the custom sections, which are mostly the names of functions. */
export function strip(binary: Buffer, changeImports = (imports: Buffer) => imports): Buffer {
  const parts: Uint8Array[] = [binary.subarray(0, HEADER_BYTES)];
  for (let start = HEADER_BYTES; start < binary.length; ) {
    const id = binary.readUint8(start);
    const [length, body] = decodeNumber(binary, start + 1);
    const end = body + length;
    if (id === IMPORT_SECTION) {
      parts.push(
        Uint8Array.from(encodeSection(id, [...changeImports(binary.subarray(body, end))])),
      );
    } else if (id !== CUSTOM_SECTION) parts.push(binary.subarray(start, end));
    start = end;
  }
  return Buffer.concat(parts);
}

/** Reads an unsigned LEB128 number, and returns it with the offset after it. */
export function decodeNumber(bytes: Buffer, offset: number): [number, number] {
  const byte = bytes.readUint8(offset);
  if (byte < 0x80) return [byte, offset + 1];
  const [rest, end] = decodeNumber(bytes, offset + 1);
  return [(byte & 0x7f) + rest * 0x80, end];
}
