// The inside of a worker: drives one run at a time in slices, and answers questions about it.

import type { Verifier as Whole } from "../../pkg/heaplight.js";
import type { Verifier as Starter } from "../../pkg/starter.js";
import { type Evaluate, startZ3, type Z3Factory } from "../z3/bridge.ts";
import {
  type Build,
  type Command,
  describeError,
  keepsSteps,
  type Notice,
  type Position,
  type Progress,
} from "./protocol.ts";

export interface Bindings {
  default(settings: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  Verifier: typeof Starter | typeof Whole;
}

export interface Platform {
  bindings(build: Build): Bindings;
  post(notice: Notice): void;
  /** Lets waiting commands arrive. */
  pause(): Promise<void>;
  loadZ3Factory(): Promise<Z3Factory>;
}

const BATCH_MILLISECONDS = 12;
const PROGRESS_MILLISECONDS = 100;

type Start = Extract<Command, { kind: "start" }>;
type Ask = Extract<Command, { kind: "ask" }>;

interface Attempt extends Start {
  began: number;
  state: "running" | "waiting" | "over";
  /** Whether it has reached the query before which its replay ends. */
  isReplayed?: boolean;
}

/** Returns the function that takes the worker's commands. */
export function createHost(platform: Platform): (command: Command) => void {
  const crash = (error: unknown) => platform.post({ kind: "crash", message: describeError(error) });
  let boot: (host: Promise<Host>) => void;
  // Commands may come before the module has been downloaded.
  const host = new Promise<Host>((resolve) => {
    boot = resolve;
  });
  return (command) => {
    if (command.kind === "boot") {
      const bindings = platform.bindings(command.build);
      const loaded = bindings.default({ module_or_path: command.module });
      boot(loaded.then(() => new Host(platform, bindings)));
    } else host.then((host) => host.obey(command)).catch(crash);
  };
}

/** FNV-1a over the scripts since Z3's last reset. */
function extendTrail(trail: number, script: string): number {
  let hash = script.startsWith("(reset)") ? 0 : trail;
  for (let index = 0; index < script.length; index++) {
    hash = Math.imul(hash ^ script.charCodeAt(index), 0x01000193);
  }
  return hash;
}

class Host {
  private readonly verifier: Starter | Whole;
  private trail = 0;
  private z3?: Evaluate;
  private z3Failure?: string;
  private attempt?: Attempt;
  /** The question being answered, and those that wait for Z3 to load or for steps to be filled in. */
  private asking?: Ask;
  private readonly postponed = new Set<Ask>();

  constructor(
    private readonly platform: Platform,
    { Verifier }: Bindings,
  ) {
    this.verifier = new Verifier({ evaluate: (script) => this.evaluate(script) });
    platform.post({ kind: "ready" });
  }

  async obey(command: Exclude<Command, { kind: "boot" }>): Promise<void> {
    switch (command.kind) {
      case "learn":
        return this.verifier.learn(command.findings);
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
    const { run, job, replay } = start;
    const attempt: Attempt = { ...start, began: performance.now(), state: "running" };
    const lastSlice = replay && "slices" in replay.until ? replay.until.slices : Infinity;
    this.attempt = attempt;
    if (job.exercise && "startGrading" in this.verifier) {
      this.verifier.startGrading(job.exercise, job.request.programs);
    } else {
      this.verifier.start(job.request, keepsSteps(job), job.share && Uint32Array.from(job.share));
    }
    this.platform.post({ kind: "started", run });

    let nextProgress = attempt.began + PROGRESS_MILLISECONDS;
    await this.platform.pause();
    while (this.attempt === attempt && attempt.state === "running") {
      if (this.verifier.slices() === 0 && lastSlice > 0) this.compile(run);
      const phase = this.verifier.advance(BATCH_MILLISECONDS, lastSlice);
      const slices = this.verifier.slices();
      if (replay && (slices >= lastSlice || attempt.isReplayed)) return this.stop(replay.reason);
      if (phase === "needsZ3" && this.z3Failure) return this.stop(this.z3Failure);
      this.tellPosition(attempt, { slices });
      if (phase === "finished") return this.conclude(attempt);
      if (phase === "needsZ3") attempt.state = "waiting";
      const now = performance.now();
      if (phase === "needsZ3" || now >= nextProgress) {
        this.tellProgress(attempt);
        // However large the status grows, telling it takes a small share of the time.
        nextProgress = now + Math.max(PROGRESS_MILLISECONDS, 20 * (performance.now() - now));
      }
      await this.platform.pause();
    }
  }

  private compile(run: number): void {
    this.verifier.advance(Infinity, 1);
    const members = [...this.verifier.backlog()];
    if (members.length > 0) this.platform.post({ kind: "backlog", run, members });
  }

  private async stop(reason: string): Promise<void> {
    if (!this.attempt || this.attempt.state === "over") return;
    this.verifier.stop(reason);
    await this.conclude(this.attempt);
  }

  /** A small program's steps are ready within one batch, and so arrive with its verdict. */
  private async conclude(attempt: Attempt): Promise<void> {
    attempt.state = "over";
    if (this.verifier.fillIn(BATCH_MILLISECONDS)) {
      this.tellProgress(attempt);
      do {
        await this.platform.pause();
        if (this.attempt !== attempt) return;
      } while (this.verifier.fillIn(BATCH_MILLISECONDS));
    }
    this.tellProgress(attempt);
    this.answerPostponed();
  }

  private answer(ask: Ask): void {
    if (this.verifier.lacksSteps()) {
      this.postponed.add(ask);
      return;
    }
    const { id, question } = ask;
    this.asking = ask;
    const reply =
      "navigate" in question
        ? this.verifier.navigate(question.navigate)
        : this.verifier.inspect(question.inspect);
    this.asking = undefined;
    if (!this.postponed.has(ask)) this.platform.post({ kind: "reply", id, reply });
  }

  /** What it throws becomes an `Interrupt` in src/wasm/src/lib.rs. */
  private evaluate(script: string): string {
    if (!this.z3) {
      if (this.asking && !this.z3Failure) this.postponed.add(this.asking);
      throw "notLoaded";
    }
    const { attempt } = this;
    if (attempt?.state === "running" && !this.asking && keepsSteps(attempt.job)) {
      this.trail = extendTrail(this.trail, script);
      const until = attempt.replay?.until;
      attempt.isReplayed ||= until && "query" in until && until.query === this.trail;
      if (attempt.isReplayed) throw "stopped";
      this.tellPosition(attempt, { query: this.trail });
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

  private async loseZ3(reason: string): Promise<void> {
    this.z3Failure = reason;
    this.answerPostponed();
    if (this.attempt?.state === "waiting") await this.stop(reason);
  }

  private answerPostponed(): void {
    const asks = [...this.postponed];
    this.postponed.clear();
    for (const ask of asks) this.answer(ask);
  }

  /** Only a run that keeps its steps is worth replaying. */
  private tellPosition({ run, job }: Attempt, position: Position): void {
    if (keepsSteps(job)) this.platform.post({ kind: "position", run, position });
  }

  private tellProgress({ run, job, began }: Attempt): void {
    const milliseconds = performance.now() - began;
    const { verifier } = this;
    const progress: Progress = { status: verifier.status(), milliseconds };
    if (job.share) progress.findings = verifier.handOver();
    else if (job.exercise && "grade" in verifier) progress.grade = verifier.grade() ?? undefined;
    else if (job.print && "report" in verifier) {
      const excerpts = job.print === "json" ? "" : verifier.excerpts(job.print === "colour");
      const answer = job.wantsHarness ? verifier.inspect({ cegar: "harness" }) : null;
      const found =
        answer && "cegar" in answer && "harness" in answer.cegar && answer.cegar.harness;
      const harness = found || undefined;
      progress.printed = { report: verifier.report(milliseconds), excerpts, harness };
    }
    this.platform.post({ kind: "progress", run, progress });
  }
}
