import type { Program } from "../generated/types.ts";

/** An entry of the gallery, as scripts/examples.ts reads it from `examples/`. */
export interface Example {
  group: string;
  title: string;
  summary: string;
  expected: string;
  programs: Program[];
  /** Those that differ from their defaults. */
  options: object;
}
