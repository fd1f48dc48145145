import { readFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import type { Program } from "../generated/types.ts";
import { decodeText } from "../state/text.ts";
import { describeError } from "../worker/protocol.ts";

export function readBytes(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (error) {
    const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    throw new Error(`Cannot read \`${path}\`: ${cause ?? describeError(error)}.`);
  }
}

export function readProgram(name: string): Program {
  return { name, text: decodeText(readBytes(name)) };
}
