import gallery from "../generated/examples.json";
import type { Link } from "../generated/types.ts";
import { requestFor } from "../state/workspace.ts";
import type { Example } from "./example.ts";

export const examples: Example[] = gallery;

export function linkTo(example: Example): Link {
  return { request: requestFor(example.programs, example.options), step: null, view: {} };
}
