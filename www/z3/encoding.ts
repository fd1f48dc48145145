// Pieces of WebAssembly's binary format.

export type Bytes = number[];

/** Unsigned LEB128. */
export function encodeNumber(value: number): Bytes {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...encodeNumber(value >>> 7)];
}

export function encodeSized(bytes: Bytes): Bytes {
  return [...encodeNumber(bytes.length), ...bytes];
}

export function encodeSection(id: number, body: Bytes): Bytes {
  return [id, ...encodeSized(body)];
}
