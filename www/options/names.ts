import type { Options } from "../generated/types.ts";

export const DOMAINS: Record<Options["domain"], string> = {
  auto: "Automatic",
  value: "Explicit values",
  predicate: "Predicates",
};

export const SELECTIONS: Record<Options["select"], string> = {
  none: "None (plain interpolation)",
  shortest: "Shortest",
  longest: "Longest",
  "domain-best": "Best domain-type score",
  "domain-worst": "Worst domain-type score",
  narrow: "Narrowest",
  wide: "Widest",
  shallow: "Shallowest",
  deep: "Deepest",
  random: "Random",
};
