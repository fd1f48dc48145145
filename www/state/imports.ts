import { importsOf } from "../../pkg/heaplight.js";
import type { Program } from "../generated/types.ts";

/**
 * The files that some programs import or include, directly or not. One that `read` does not find is
 * left out, for the front end to report. The whole module must be initialised.
 */
export function importedBy(programs: Program[], read: (path: string) => string | undefined) {
  const found = new Map(programs.map((program) => [normalised(program.name), program]));
  const own = found.size;
  for (const { name, text } of found.values()) {
    if (!/import|include\s*"/.test(text)) continue;
    for (const written of importsOf(name, text)) {
      const path = normalised(written.startsWith("/") ? written : `${name}/../${written}`);
      const imported = found.has(path) ? undefined : read(path);
      if (imported !== undefined) found.set(path, { name: path, text: imported });
    }
  }
  return [...found.values()].slice(own);
}

/** Without `.` and `..`, as the front ends name a file. */
function normalised(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[/\\]/)) {
    if (part === ".." && parts.at(-1) && parts.at(-1) !== "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}
