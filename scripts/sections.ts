// Rewrites the sections of a WebAssembly binary.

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
      const imports = changeImports(binary.subarray(body, end));
      parts.push(Uint8Array.of(id, ...encodeNumber(imports.length)), imports);
    } else if (id !== CUSTOM_SECTION) parts.push(binary.subarray(start, end));
    start = end;
  }
  return Buffer.concat(parts);
}

/** Unsigned LEB128. */
export function encodeNumber(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...encodeNumber(value >>> 7)];
}

/** Reads an unsigned LEB128 number, and returns it with the offset after it. */
export function decodeNumber(bytes: Buffer, offset: number): [number, number] {
  const byte = bytes.readUint8(offset);
  if (byte < 0x80) return [byte, offset + 1];
  const [rest, end] = decodeNumber(bytes, offset + 1);
  return [(byte & 0x7f) + rest * 0x80, end];
}
