import type {
  CCheck,
  Options,
  Overflow,
  Property,
  Search,
  Techniques,
} from "../generated/types.ts";

export const DOMAINS: Record<Options["domain"], string> = {
  auto: "Automatic",
  value: "Explicit values",
  predicate: "Predicates",
};

export const PROPERTIES: Record<Property, string> = {
  "unreach-call": "Assertions",
  "valid-memsafety": "Memory safety",
  "valid-memcleanup": "Memory is freed",
  "no-overflow": "No overflow",
};

export const CHECKS: Record<CCheck, string> = {
  assertions: "assertions",
  memory: "memory safety",
  leaks: "leaks",
  division: "division by zero",
  shifts: "shifts",
  overflow: "overflow",
  other: "other undefined behaviour",
};

export const SEARCHES: Record<Search, string> = {
  refinement: "refinement",
  fuzzer: "running it",
  bmc: "bounded model checking",
  houdini: "Houdini",
  summaries: "summaries",
  acceleration: "acceleration",
  schedules: "a search of schedules",
};

export const OVERFLOWS: Record<Overflow, string> = {
  check: "Is an error",
  wrap: "Wraps around",
  ignore: "Is not asked about",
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

export const TECHNIQUES: Record<keyof Techniques, [label: string, hint: string]> = {
  compression: ["Heap compression", "Merge chunks whose receivers are equal."],
  disjointness: ["Object disjointness", "Permissions above 1 show that receivers differ."],
  conditionalChunks: ["Conditional chunks", "Keep a conditional permission on one path."],
  branchOnPure: [
    "Branch on pure implications",
    "Split the path even where no permission is involved.",
  ],
  joinBranches: [
    "Join branches",
    "Go on with one path where two arms meet. Past 1,024 paths, that happens anyway.",
  ],
};
