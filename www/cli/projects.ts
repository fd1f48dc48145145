// Reads programs together with the files that they import.

import { statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Options, Program, Request } from "../generated/types.ts";
import { importedBy } from "../state/imports.ts";
import { readProgram } from "./programs.ts";

function requestIn(folder: string, programs: Program[], options: Options): Request {
  const library = importedBy(programs, (name) => {
    const path = resolve(folder, name);
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readProgram(path).text : undefined;
  });
  return { programs, library, options, choices: [] };
}

/** The files keep the paths that they were given by. */
export function readRequest(paths: string[], options: Options): Request {
  return requestIn(".", paths.map(readProgram), options);
}

/** The files are named as from the programs' own folder, so that the request can travel. */
export function readPortableRequest(paths: string[], options: Options): Request {
  const programs = paths.map((path) => ({ ...readProgram(path), name: basename(path) }));
  return requestIn(dirname(paths[0] ?? "."), programs, options);
}
