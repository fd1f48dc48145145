// The messages between a supervisor and its worker, in the page and on the command line alike.

import type {
  EngineAnswer,
  EngineQuery,
  Move,
  Place,
  Report,
  Request,
  Statistics,
  Status,
} from "../generated/types.ts";

export interface Job {
  request: Request;
  /** How to print the result. A job without it keeps its steps instead. */
  print?: "json" | "plain" | "colour";
}

/** A point in a run: after so many slices, or just before the next query. Null is no bound. */
export interface Position {
  slices: number | null;
  queries: number;
}

/** Runs are deterministic, so a new worker can repeat one up to where the old worker was lost. */
export interface Replay {
  until: Position;
  reason: string;
}

export interface Progress {
  status: Status;
  milliseconds: number;
  printed?: { report: Report; excerpts: string };
}

export type Question = { navigate: Move } | { inspect: EngineQuery };
export type Reply = Place | EngineAnswer | null;

export type Command =
  | { kind: "boot"; module: WebAssembly.Module }
  | { kind: "z3"; module: WebAssembly.Module }
  | { kind: "z3Failed"; reason: string }
  | { kind: "start"; run: number; job: Job; replay?: Replay }
  | { kind: "stop"; reason: string }
  | { kind: "ask"; id: number; question: Question };

export type Notice =
  | { kind: "ready" }
  | { kind: "started"; run: number }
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

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
