// The inside of a worker: drives one run at a time in slices, and answers questions about it.

import initialise, { Verifier } from "../../pkg/heaplight.js";
import { type Evaluate, startZ3, type Z3Factory } from "../z3/bridge.ts";
import { type Command, describeError, type Notice, type Position } from "./protocol.ts";

export interface Platform {
  post(notice: Notice): void;
  /** Lets waiting commands arrive. */
  pause(): Promise<void>;
  /** The text of a file that a program imports. */
  readFile(path: string): string | undefined;
  loadZ3Factory(): Promise<Z3Factory>;
}

const BATCH_MILLISECONDS = 12;
const PROGRESS_MILLISECONDS = 100;

type Start = Extract<Command, { kind: "start" }>;
type Ask = Extract<Command, { kind: "ask" }>;

interface Attempt extends Start {
  began: number;
  queries: number;
  state: "running" | "waiting" | "over";
}

/** Returns the function that takes the worker's commands. */
export function createHost(platform: Platform): (command: Command) => void {
  const crash = (error: unknown) => platform.post({ kind: "crash", message: describeError(error) });
  let host: Promise<Host> | undefined;
  return (command) => {
    if (command.kind === "boot") {
      host = initialise({ module_or_path: command.module }).then(() => new Host(platform));
    }
    host?.then((host) => host.obey(command)).catch(crash);
  };
}

class Host {
  private readonly verifier = new Verifier({
    evaluate: (script) => this.evaluate(script),
    readFile: (path) => this.platform.readFile(path),
  });
  private z3?: Evaluate;
  private z3Failure?: string;
  private attempt?: Attempt;
  /** The question being answered, and those that turned out to need Z3 before it had loaded. */
  private asking?: Ask;
  private readonly postponed = new Set<Ask>();

  constructor(private readonly platform: Platform) {}

  async obey(command: Command): Promise<void> {
    switch (command.kind) {
      case "boot":
        return this.platform.post({ kind: "ready" });
      case "z3":
        return this.receiveZ3(command.module);
      case "z3Failed":
        return this.loseZ3(command.reason);
      case "start":
        this.z3Failure = undefined;
        this.postponed.clear();
        return this.run(command);
      case "stop":
        return this.stop(this.attempt?.replay?.reason ?? command.reason);
      case "ask":
        return this.answer(command);
    }
  }

  private async run(start: Start): Promise<void> {
    const attempt: Attempt = { ...start, began: performance.now(), queries: 0, state: "running" };
    const lastSlice = start.replay?.until.slices ?? Number.POSITIVE_INFINITY;
    this.attempt = attempt;
    this.verifier.start(start.job.request, !start.job.print);
    this.platform.post({ kind: "started", run: start.run });

    let nextProgress = attempt.began + PROGRESS_MILLISECONDS;
    await this.platform.pause();
    while (this.attempt === attempt && attempt.state === "running") {
      const phase = this.verifier.advance(BATCH_MILLISECONDS, lastSlice);
      const slices = this.verifier.slices();
      const { replay } = attempt;
      if (replay && (slices >= lastSlice || attempt.queries > replay.until.queries)) {
        return this.stop(replay.reason);
      }
      if (phase === "needsZ3" && this.z3Failure) return this.stop(this.z3Failure);
      this.tellPosition(attempt, { slices, queries: attempt.queries });
      if (phase !== "running") attempt.state = phase === "finished" ? "over" : "waiting";
      const now = performance.now();
      if (phase !== "running" || now >= nextProgress) {
        this.tellProgress(attempt);
        // However large the status grows, telling it takes a small share of the time.
        nextProgress = now + Math.max(PROGRESS_MILLISECONDS, 20 * (performance.now() - now));
      }
      await this.platform.pause();
    }
  }

  private stop(reason: string): void {
    if (!this.attempt || this.attempt.state === "over") return;
    this.attempt.state = "over";
    this.verifier.stop(reason);
    this.tellProgress(this.attempt);
  }

  private answer(ask: Ask): void {
    const { id, question } = ask;
    this.asking = ask;
    const reply =
      "navigate" in question
        ? this.verifier.navigate(question.navigate)
        : this.verifier.inspect(question.inspect);
    this.asking = undefined;
    if (!this.postponed.has(ask)) this.platform.post({ kind: "reply", id, reply });
  }

  /** What it throws becomes an `Interrupt` in crates/api/src/wasm.rs. */
  private evaluate(script: string): string {
    if (!this.z3) {
      if (this.asking && !this.z3Failure) this.postponed.add(this.asking);
      throw "notLoaded";
    }
    if (this.attempt && !this.asking) {
      const queries = this.attempt.queries++;
      if (this.attempt.replay && queries >= this.attempt.replay.until.queries) throw "stopped";
      this.tellPosition(this.attempt, { slices: null, queries });
    }
    try {
      return this.z3(script);
    } catch (error) {
      const message = describeError(error);
      const fault = /OOM|memory/.test(message) ? "Z3 ran out of memory." : message;
      this.z3 = () => {
        throw fault;
      };
      this.platform.post({ kind: "spoiled" });
      throw fault;
    }
  }

  private async receiveZ3(module: WebAssembly.Module): Promise<void> {
    try {
      this.z3 = await startZ3(await this.platform.loadZ3Factory(), module);
    } catch (error) {
      this.platform.post({ kind: "spoiled" });
      return this.loseZ3(`Z3 could not start: ${describeError(error)}.`);
    }
    this.answerPostponed();
    if (this.attempt?.state === "waiting") await this.run(this.attempt);
  }

  private loseZ3(reason: string): void {
    this.z3Failure = reason;
    this.answerPostponed();
    if (this.attempt?.state === "waiting") this.stop(reason);
  }

  private answerPostponed(): void {
    const asks = [...this.postponed];
    this.postponed.clear();
    for (const ask of asks) this.answer(ask);
  }

  /** Only a run that keeps its steps is worth replaying. */
  private tellPosition({ run, job }: Attempt, position: Position): void {
    if (!job.print) this.platform.post({ kind: "position", run, position });
  }

  private tellProgress({ run, job, began }: Attempt): void {
    const milliseconds = performance.now() - began;
    const status = this.verifier.status();
    const printed = job.print && {
      report: this.verifier.report(milliseconds),
      excerpts: job.print === "json" ? "" : this.verifier.excerpts(job.print === "colour"),
    };
    this.platform.post({ kind: "progress", run, progress: { status, milliseconds, printed } });
  }
}
