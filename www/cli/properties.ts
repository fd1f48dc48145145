// SV-COMP's property files, each line of which is like `CHECK( init(main()), LTL(G ! overflow) )`.

import type { Property } from "../generated/types.ts";
import { readProgram } from "./programs.ts";

export interface Question {
  properties: string[];
  errorLabel?: string;
}

/** By their formulas, without white space and sorted. */
const KNOWN = new Map<string, Property>([
  ["G!call(reach_error())", "unreach-call"],
  ["G!call(__VERIFIER_error())", "unreach-call"],
  ["Gvalid-deref Gvalid-free Gvalid-memtrack", "valid-memsafety"],
  ["Gvalid-memcleanup", "valid-memcleanup"],
  ["G!overflow", "no-overflow"],
]);

/** Undefined if the file asks something that Heaplight does not answer. */
export function readPropertyFile(path: string): Question | undefined {
  const lines = readProgram(path).text.replace(/[ \t]/g, "").split("\n").filter(Boolean);
  const formulas = lines.map((line) => /^CHECK\(init\(main\(\)\),LTL\((.*)\)\)$/.exec(line)?.[1]);
  const formula = formulas.sort().join(" ");
  const errorLabel = /^G!label\((\w+)\)$/.exec(formula)?.[1];
  if (errorLabel) return { properties: ["unreach-call"], errorLabel };
  const property = KNOWN.get(formula);
  return property && { properties: [property] };
}

export function combined(questions: Question[]): Question {
  return {
    properties: [...new Set(questions.flatMap(({ properties }) => properties))],
    errorLabel: questions.find(({ errorLabel }) => errorLabel)?.errorLabel,
  };
}

/** Each argument of `--property` is a property's name or a file. */
export function questionOf(names: string[]): Question {
  const questions = names.map((name) => {
    const question = name.endsWith(".prp") ? readPropertyFile(name) : { properties: [name] };
    if (!question) throw new Error(`Heaplight cannot check the property in \`${name}\`.`);
    return question;
  });
  return combined(questions);
}
