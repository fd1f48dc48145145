// The messages between a supervisor and its worker, in the page and on the command line alike.

import type {
  EngineAnswer,
  EngineQuery,
  Exercise,
  Grade,
  Harness,
  Move,
  Outcome,
  Place,
  Report,
  Request,
  Span,
  Statistics,
  Status,
} from "../generated/types.ts";

export interface Job {
  request: Request;
  /** How to print the result. A job without it keeps its steps instead. */
  print?: "json" | "plain" | "colour";
  /** Whether to print a harness for a failing C program too. */
  wantsHarness?: boolean;
  /** The members to verify for another worker. Such a job keeps no steps either. */
  share?: number[];
  /** Nor does one whose time counts. It starts with empty caches. */
  isTimed?: boolean;
  /** The exercise as an answer to which the request's programs are graded. */
  exercise?: Exercise;
}

/**
 * A point in a run: after so many slices, or just before a query. A query is named by a hash of
 * the scripts that lead to it, as a worker with a cache sends fewer queries than a new one.
 */
export type Position = { slices: number } | { query: number };

/** Runs are deterministic, so a new worker can repeat one up to where the old worker was lost. */
export interface Replay {
  until: Position;
  reason: string;
}

export interface Progress {
  status: Status;
  milliseconds: number;
  printed?: { report: Report; excerpts: string; harness?: Harness };
  /** What a job with a share has found since it last told. */
  findings?: string;
  grade?: Grade;
}

/** The starter is the small module that only executes Viper symbolically. */
export type Build = "starter" | "whole";

export type Question = { navigate: Move } | { inspect: EngineQuery };
export type Reply = Place | EngineAnswer | null;

export type Command =
  | { kind: "boot"; build: Build; module: WebAssembly.Module }
  | { kind: "learn"; findings: string }
  | { kind: "z3"; module: WebAssembly.Module }
  | { kind: "z3Failed"; reason: string }
  | { kind: "start"; run: number; job: Job; replay?: Replay }
  | { kind: "stop"; reason: string }
  | { kind: "ask"; id: number; question: Question };

export type Notice =
  | { kind: "ready" }
  | { kind: "started"; run: number }
  /** The members that other workers could verify meanwhile. */
  | { kind: "backlog"; run: number; members: number[] }
  | { kind: "position"; run: number; position: Position }
  | { kind: "progress"; run: number; progress: Progress }
  | { kind: "reply"; id: number; reply: Reply }
  /** Z3 is broken. The trace can still be read, but the next run needs a new worker. */
  | { kind: "spoiled" }
  | { kind: "crash"; message: string };

export const NO_STATISTICS: Statistics = {
  queries: 0,
  z3_queries: 0,
  refinements: 0,
  states: 0,
  paths: 0,
};

export function keepsSteps(job: Job): boolean {
  return !job.print && !job.share && !job.isTimed;
}

/** The places at which to look for a failing run. */
export function failedMembers({ members }: Outcome): Span[] {
  return members.filter(({ verdict }) => verdict === "failed").map(({ span }) => span);
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
