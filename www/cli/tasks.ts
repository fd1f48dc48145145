// What the command line is asked to check: programs, or a task in SV-COMP's format 2.0.

import { dirname, isAbsolute, join } from "node:path";
import { parse } from "yaml";
import { completeOptions } from "../../pkg/heaplight.js";
import type { Options, Request } from "../generated/types.ts";
import { readProgram } from "./programs.ts";
import { readRequest } from "./projects.ts";
import { combined, readPropertyFile } from "./properties.ts";

export interface Case {
  /** Absent if Heaplight answers none of a task's questions. */
  request?: Request;
  /** A sentence for each question that it does not answer. */
  unasked: string[];
}

interface TaskDefinition {
  format_version?: unknown;
  input_files?: unknown;
  properties?: { property_file?: unknown }[];
  options?: { language?: unknown; data_model?: unknown };
}

export function readCase(files: string[], options: Options): Case {
  const [first = ""] = files;
  if (files.length === 1 && /\.ya?ml$/i.test(first)) return readTask(first, options);
  return { request: readRequest(files, options), unasked: [] };
}

/** A property among the options replaces those of the task. */
function readTask(path: string, given: Options): Case {
  const task: TaskDefinition = parse(readProgram(path).text) ?? {};
  const beside = (file: unknown) => {
    if (typeof file !== "string") throw new Error(`\`${path}\` lacks the name of a file.`);
    return isAbsolute(file) ? file : join(dirname(path), file);
  };
  if (Number(task.format_version) !== 2) {
    throw new Error(`\`${path}\` is not a task of \`format_version\` 2.0.`);
  }
  const [input, ...others] = [task.input_files].flat();
  if (others.length > 0 || (task.options?.language ?? "C") !== "C") {
    return { unasked: ["Only tasks with one C file are supported."] };
  }

  const isNamed = given.properties.length > 0 || given.errorLabel !== null;
  const listed = isNamed ? [] : [task.properties ?? []].flat();
  const files = listed.map((entry) => beside(entry?.property_file));
  const questions = files.map(readPropertyFile);
  const unasked = files
    .filter((_, index) => !questions[index])
    .map((file) => `The property in \`${file}\` is not supported, and was not checked.`);
  if (files.length > 0 && unasked.length === files.length) return { unasked };

  const options = completeOptions({
    ...given,
    ...(isNamed ? {} : combined(questions.filter((question) => question !== undefined))),
    dataModel: task.options?.data_model ?? given.dataModel,
  });
  return { request: readRequest([beside(input)], options), unasked };
}
