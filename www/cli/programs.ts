import { readFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import type { Program } from "../generated/types.ts";
import { describeError } from "../worker/protocol.ts";

/** The text is as the page's editor would hold it: without a BOM, and with plain line feeds. */
export function readProgram(name: string): Program {
  try {
    return { name, text: new TextDecoder().decode(readFileSync(name)).replace(/\r\n?/g, "\n") };
  } catch (error) {
    const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    throw new Error(`Cannot read \`${name}\`: ${cause ?? describeError(error)}.`);
  }
}
