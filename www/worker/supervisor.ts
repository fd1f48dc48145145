// The outside of a worker. A query to Z3 cannot be interrupted, so a worker that does not respond
// is replaced, and so is one that has crashed.

import type { Request, Status } from "../generated/types.ts";
import { Alarm } from "./alarm.ts";
import {
  type Build,
  type Command,
  describeError,
  type Job,
  keepsSteps,
  NO_STATISTICS,
  type Notice,
  type Position,
  type Progress,
  type Question,
  type Replay,
  type Reply,
} from "./protocol.ts";

export interface WorkerHandle {
  post(command: Command): void;
  terminate(): void;
}

export interface Environment {
  spawn(listen: (notice: Notice) => void): WorkerHandle;
  buildFor(request: Request): Build;
  loadBuild(build: Build): Promise<WebAssembly.Module>;
  loadZ3(): Promise<WebAssembly.Module>;
  /** How long one run may take, not counting the wait for a worker or for Z3. */
  timeoutSeconds?: number;
  /** How long the worker may stay silent while it has work. */
  patienceSeconds?: number;
}

/** One question to Z3 may take this long, unless the user sets a time limit. */
export const PATIENCE_SECONDS = 30;

/** How long a worker gets to obey a command before it is taken to be stuck. */
const GRACE_MILLISECONDS = { stop: 300, start: 800 };

const NOTHING_YET: Status = {
  phase: "running",
  outcome: {
    verdict: "unknown",
    reason: null,
    diagnostics: [],
    members: [],
    statistics: NO_STATISTICS,
  },
  engine: null,
  steps: 0,
  landmarks: [],
  checks: [],
  by: null,
  lacksSteps: false,
};

interface Task {
  run: number;
  job: Job;
  replay?: Replay;
  tell(progress: Progress): void;
  latest: Progress;
  position: Position;
  began: number;
  started: boolean;
  stopReason?: string;
}

interface Slot extends WorkerHandle {
  build: Build;
  ready: boolean;
  hasRun: boolean;
  spoiled: boolean;
  hasAskedForZ3: boolean;
}

export class Supervisor {
  private worker?: Slot;
  private task?: Task;
  private lastId = 0;
  private readonly asks = new Map<number, (reply: Reply) => void>();
  private readonly grace = new Alarm();
  private readonly timeout = new Alarm();
  private readonly silence = new Alarm();

  constructor(
    private readonly environment: Environment,
    private readonly onBacklog?: (job: Job, members: number[]) => void,
  ) {}

  /** Abandons the current run, and starts another. */
  start(job: Job, tell: (progress: Progress) => void, replay?: Replay): void {
    const needsWhole = job.exercise || this.worker?.build === "whole";
    const build = needsWhole ? "whole" : this.environment.buildFor(job.request);
    if (this.worker?.spoiled || this.worker?.build !== build) this.dismiss();
    this.dropAsks();
    this.timeout.clear();
    const run = ++this.lastId;
    const latest = { status: NOTHING_YET, milliseconds: 0 };
    const position = { slices: 0 };
    this.task = { run, job, replay, tell, latest, position, began: Date.now(), started: false };
    this.worker ??= this.spawn(build);
    this.worker.post({ kind: "start", run, job, replay });
    this.supplyZ3(this.worker);
    if (this.worker.ready && !this.grace.isSet) {
      this.grace.set(GRACE_MILLISECONDS.start, () => this.restart());
    }
  }

  stop(reason: string): void {
    const { task, worker } = this;
    if (!task || task.latest.status.phase === "finished" || task.stopReason) return;
    task.stopReason = reason;
    worker?.post({ kind: "stop", reason });
    this.grace.set(GRACE_MILLISECONDS.stop, () => this.giveUp(reason));
  }

  /** Hands the worker what another one has found. */
  learn(findings: string): void {
    this.worker?.post({ kind: "learn", findings });
  }

  /** The reply is null if the run is replaced first. */
  ask(question: Question): Promise<Reply> {
    return new Promise((resolve) => {
      if (!this.worker) return resolve(null);
      const id = ++this.lastId;
      this.asks.set(id, resolve);
      this.worker.post({ kind: "ask", id, question });
      if (!this.silence.isSet) this.watchForSilence();
    });
  }

  /** Ends the worker. A later run starts a new one. */
  dismiss(): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const alarm of [this.grace, this.timeout, this.silence]) alarm.clear();
    this.dropAsks();
  }

  private spawn(build: Build): Slot {
    const handle = this.environment.spawn((notice) => {
      if (this.worker === worker) this.hear(worker, notice);
    });
    const worker: Slot = {
      ...handle,
      build,
      ready: false,
      hasRun: false,
      spoiled: false,
      hasAskedForZ3: false,
    };
    this.environment.loadBuild(build).then(
      (module) => worker.post({ kind: "boot", build, module }),
      () => {
        const reason = "The engine could not be loaded. Check the connection, and try again.";
        if (this.worker === worker) this.giveUp(reason, false);
      },
    );
    return worker;
  }

  private supplyZ3(worker: Slot): void {
    if (worker.hasAskedForZ3) return;
    worker.hasAskedForZ3 = true;
    this.environment.loadZ3().then(
      (module) => worker.post({ kind: "z3", module }),
      (error) => {
        worker.hasAskedForZ3 = false;
        worker.post({
          kind: "z3Failed",
          reason: `Z3 could not be loaded: ${describeError(error)}`,
        });
      },
    );
  }

  private hear(worker: Slot, notice: Notice): void {
    const { task } = this;
    if (!task || ("run" in notice && notice.run !== task.run)) return;
    if (notice.kind === "ready") worker.ready = true;
    else if (notice.kind === "spoiled") worker.spoiled = true;
    else if (notice.kind === "position") task.position = notice.position;
    else if (notice.kind === "backlog") this.onBacklog?.(task.job, notice.members);
    else if (notice.kind === "started") this.begin(task);
    else if (notice.kind === "progress") this.advance(task, notice.progress);
    else if (notice.kind === "reply") {
      this.asks.get(notice.id)?.(notice.reply);
      this.asks.delete(notice.id);
    } else if (worker.hasRun && !task.started) this.restart();
    else this.giveUp(explainCrash(notice.message), worker.ready);
    this.watchForSilence();
  }

  private begin(task: Task): void {
    if (this.worker) this.worker.hasRun = true;
    task.started = true;
    task.latest = { ...task.latest, status: { ...task.latest.status, phase: "running" } };
    if (!task.stopReason) this.grace.clear();
    const seconds = this.environment.timeoutSeconds;
    if (seconds) this.timeout.set(seconds * 1000, () => this.stop(`Timed out after ${seconds} s.`));
  }

  private advance(task: Task, progress: Progress): void {
    task.latest = progress;
    if (progress.status.phase !== "running") this.timeout.clear();
    if (progress.status.phase === "finished") this.grace.clear();
    task.tell(progress);
  }

  private watchForSilence(): void {
    const seconds = this.environment.patienceSeconds;
    const phase = this.task?.latest.status.phase;
    const isBusy = phase === "running" || (phase === "finished" && this.asks.size > 0);
    if (!seconds || !this.worker?.ready || !isBusy) this.silence.clear();
    else {
      const reason = `The solver gave no answer within ${seconds} s.`;
      this.silence.set(seconds * 1000, () => this.giveUp(reason));
    }
  }

  /** The worker was lost to an earlier run, so the current one gets a new worker. */
  private restart(): void {
    this.dismiss();
    if (this.task) this.start(this.task.job, this.task.tell, this.task.replay);
  }

  /** Ends the run without its worker, and tries once to recover its steps. */
  private giveUp(reason: string, canRecover = true): void {
    this.dismiss();
    const { task } = this;
    if (!task) return;
    const { status } = task.latest;
    if (canRecover && keepsSteps(task.job) && !task.replay && status.phase !== "finished") {
      this.start(task.job, task.tell, { until: task.position, reason });
      return;
    }
    // A bug that has been replayed does not depend on the checks that are still open.
    const hasBug = status.checks.some((check) => check.verdict === "failed");
    const outcome = { ...status.outcome, verdict: hasBug ? "failed" : "unknown", reason } as const;
    this.advance(task, {
      ...task.latest,
      grade: undefined,
      status: { ...NOTHING_YET, phase: "finished", outcome },
      milliseconds: Date.now() - task.began,
    });
  }

  private dropAsks(): void {
    for (const resolve of this.asks.values()) resolve(null);
    this.asks.clear();
  }
}

function explainCrash(message: string): string {
  if (/call stack|too much recursion/i.test(message)) {
    return "The program is nested too deeply for the available stack.";
  }
  return `The verifier crashed or ran out of memory (${message}).`;
}
