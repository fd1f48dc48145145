import { readFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import type { Program } from "../generated/types.ts";
import { describeError } from "../worker/protocol.ts";

export function readProgram(name: string): Program {
  try {
    return { name, text: new TextDecoder().decode(readFileSync(name)) };
  } catch (error) {
    const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    throw new Error(`Cannot read \`${name}\`: ${cause ?? describeError(error)}.`);
  }
}
