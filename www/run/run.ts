import { batch, computed, signal } from "@preact/signals";
import { reveal } from "../editor/annotations.ts";
import type {
  EngineAnswer,
  EngineQuery,
  Move,
  Place,
  Request,
  Span,
  Status,
  StepName,
} from "../generated/types.ts";
import type { Job, Progress } from "../worker/protocol.ts";
import { type Environment, PATIENCE_SECONDS, type Supervisor } from "../worker/supervisor.ts";
import { Team } from "../worker/team.ts";
import { loadZ3 } from "../z3/download.ts";
import { loadBuild, needsAllEngines } from "./wasm.ts";

type KeysOf<Union> = Union extends string ? Union : keyof Union;
type Field<Union, Key> = Union extends Record<Key & string, infer Value> ? Value : never;

export type EngineName = KeysOf<EngineQuery>;
export type QueryOf<Engine> = Field<EngineQuery, Engine>;
export type AnswerTo<Engine, Query> = Field<Field<EngineAnswer, Engine>, KeysOf<Query>>;

/** Z3 loads only once a run has had news, so that it does not delay the first result. */
let announceNews = () => {};
const firstNews = new Promise<void>((resolve) => {
  announceNews = resolve;
});

export const environment: Environment = {
  buildFor(request) {
    const programs = request.programs.map(({ name }) => ({ name, text: "" }));
    return needsAllEngines({ ...request, programs, library: [] }) ? "whole" : "starter";
  },
  loadBuild,
  loadZ3: () => firstNews.then(loadZ3),
  patienceSeconds: PATIENCE_SECONDS,
  spawn(listen) {
    const worker = new Worker(new URL("../worker/browser.ts", import.meta.url), { type: "module" });
    worker.onmessage = (event) => listen(event.data);
    worker.onerror = (event) => listen({ kind: "crash", message: event.message ?? "no worker" });
    return { post: (command) => worker.postMessage(command), terminate: () => worker.terminate() };
  },
};

/** Each helper has a Z3 of its own, and is given a core and 2 GB. Only Chromium tells its memory. */
export function affordableHelpers(): number {
  const { hardwareConcurrency, deviceMemory = 4 } = navigator as Navigator & {
    deviceMemory?: number;
  };
  return Math.max(0, Math.min(hardwareConcurrency, Math.floor(deviceMemory / 2), 4) - 1);
}

/** A worker with the latest run on it, and the step of that run which is being looked at. */
export class Run {
  readonly request = signal<Request | null>(null);
  /** The latest news. Until `isCurrent`, it is still that of the run before. */
  readonly progress = signal<Progress | null>(null);
  readonly status = computed<Status | null>(() => this.progress.value?.status ?? null);
  readonly isCurrent = signal(false);
  readonly isFinished = computed(
    () => this.isCurrent.value && this.status.value?.phase === "finished",
  );
  readonly isStopping = signal(false);
  readonly place = signal<Place | null>(null);
  /** A step to go to as soon as the run has taken it. */
  readonly wanted = signal<StepName | null>(null);

  private readonly team: Team;
  private readonly supervisor: Supervisor;
  private lastStep = 0;
  /** The step that was looked at before the text was edited, by its name in the new text. */
  private followed: StepName | null = null;
  private moves: Promise<unknown> = Promise.resolve();
  private settle?: (status: Status | null) => void;

  constructor(helpers = 0, solver: "withZ3" | "withoutZ3" = "withZ3") {
    const loadZ3 = solver === "withZ3" ? environment.loadZ3 : () => new Promise<never>(() => {});
    this.team = new Team({ ...environment, loadZ3 }, helpers);
    this.supervisor = this.team.leader;
  }

  /**
   * Shows the named step, or else stays as far along as before. The promise gives the final status,
   * or null if another run replaces this one first.
   */
  start(request: Request, step: StepName | "first" | null = null): Promise<Status | null> {
    if (step === "first") this.lastStep = 0;
    if (step) this.followed = null;
    batch(() => {
      this.request.value = request;
      this.isCurrent.value = false;
      this.isStopping.value = false;
      this.wanted.value = step === "first" ? null : step;
    });
    return this.begin({ request });
  }

  /** A run that keeps no steps, and that no earlier one makes faster. */
  time(request: Request): Promise<Status | null> {
    return this.begin({ request, isTimed: true });
  }

  /** Keeps the next run at the present step, where an edit moves that step's source. */
  follow(move: (span: Span) => Span): void {
    const name = this.followed ?? (this.lastStep > 0 ? this.place.peek()?.name : null);
    this.followed = name ? { ...name, span: move(name.span) } : null;
  }

  stop(): void {
    this.isStopping.value = true;
    this.supervisor.stop("You stopped the run.");
  }

  dispose(): void {
    this.settle?.(null);
    this.team.dismiss();
  }

  /** Tells whether there was a step to move to. Moves take effect in the order they were made. */
  go(move: Move | ((from: Place) => Move)): Promise<boolean> {
    return this.enqueue(async () => {
      const from = this.place.peek();
      const movement = typeof move === "function" ? from && move(from) : move;
      const place = movement && (await this.navigate(movement));
      if (!place) return false;
      this.wanted.value = this.followed = null;
      this.lastStep = place.id;
      this.place.value = place;
      if (!("within" in movement)) reveal(place.name.span);
      return true;
    });
  }

  /** Asks the engine. There is no answer if the run is replaced first, or is another engine's. */
  async inspect<Engine extends EngineName, const Query extends QueryOf<Engine>>(
    engine: Engine,
    query: Query,
  ): Promise<AnswerTo<Engine, Query> | undefined> {
    const inspect = { [engine]: query } as unknown as EngineQuery;
    const reply = (await this.supervisor.ask({ inspect })) as Record<string, object> | null;
    return Object.values(reply?.[engine] ?? {})[0];
  }

  private begin(job: Job): Promise<Status | null> {
    this.settle?.(null);
    this.team.start(job, (progress) => this.receive(progress));
    return new Promise((resolve) => {
      this.settle = resolve;
    });
  }

  private receive(progress: Progress): void {
    announceNews();
    // While steps are lacking, the timeline keeps its length instead of flickering.
    const { steps, landmarks } =
      (progress.status.lacksSteps && this.status.peek()) || progress.status;
    const status = { ...progress.status, steps, landmarks };
    batch(() => {
      this.progress.value = { ...progress, status };
      this.isCurrent.value = true;
      if (status.steps === 0) this.place.value = null;
    });
    if (status.steps > 0 && !status.lacksSteps) this.enqueue(() => this.findPlace());
    if (status.phase === "finished") this.settle?.(status);
  }

  private async findPlace(): Promise<void> {
    const wanted = this.wanted.peek();
    const named = wanted ?? this.followed;
    const found = named && (await this.navigate({ named }));
    const place = found ?? (await this.navigate({ to: this.lastStep }));
    if (!place || !this.isCurrent.peek()) return;
    this.place.value = place;
    if (!wanted || !this.isFinished.peek()) return;
    this.wanted.value = null;
    this.lastStep = place.id;
    reveal(place.name.span);
  }

  private navigate(move: Move): Promise<Place | null> {
    return this.supervisor.ask({ navigate: move }) as Promise<Place | null>;
  }

  private enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.moves.then(task);
    this.moves = result;
    return result;
  }
}
