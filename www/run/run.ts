import { batch, computed, signal } from "@preact/signals";
import { reveal } from "../editor/annotations.ts";
import type {
  EngineAnswer,
  EngineQuery,
  Move,
  Place,
  Request,
  Status,
  StepName,
} from "../generated/types.ts";
import type { Progress } from "../worker/protocol.ts";
import { type Environment, Supervisor } from "../worker/supervisor.ts";
import { loadZ3 } from "../z3/download.ts";
import { verifierModule } from "./wasm.ts";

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

const environment: Environment = {
  module: verifierModule,
  loadZ3: () => firstNews.then(loadZ3),
  patienceSeconds: 60,
  spawn(listen) {
    const worker = new Worker(new URL("../worker/browser.ts", import.meta.url), { type: "module" });
    worker.onmessage = (event) => listen(event.data);
    worker.onerror = (event) => listen({ kind: "crash", message: event.message ?? "no worker" });
    return { post: (command) => worker.postMessage(command), terminate: () => worker.terminate() };
  },
};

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

  private readonly supervisor = new Supervisor(environment);
  private lastStep = 0;
  private moves: Promise<unknown> = Promise.resolve();
  private settle?: (status: Status | null) => void;

  /**
   * Shows the named step, or else stays as far along as before. The promise gives the final status,
   * or null if another run replaces this one first.
   */
  start(request: Request, step: StepName | "first" | null = null): Promise<Status | null> {
    if (step === "first") this.lastStep = 0;
    batch(() => {
      this.request.value = request;
      this.isCurrent.value = false;
      this.isStopping.value = false;
      this.wanted.value = step === "first" ? null : step;
    });
    this.settle?.(null);
    this.supervisor.start({ request }, (progress) => this.receive(progress));
    return new Promise((resolve) => {
      this.settle = resolve;
    });
  }

  stop(): void {
    this.isStopping.value = true;
    this.supervisor.stop("You stopped the run.");
  }

  dispose(): void {
    this.settle?.(null);
    this.supervisor.dismiss();
  }

  /** Tells whether there was a step to move to. Moves take effect in the order they were made. */
  go(move: Move | ((from: Place) => Move)): Promise<boolean> {
    return this.enqueue(async () => {
      const from = this.place.peek();
      const movement = typeof move === "function" ? from && move(from) : move;
      const place = movement && (await this.navigate(movement));
      if (!place) return false;
      this.wanted.value = null;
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

  private receive(progress: Progress): void {
    announceNews();
    const { status } = progress;
    batch(() => {
      this.progress.value = progress;
      this.isCurrent.value = true;
      if (status.steps === 0) this.place.value = null;
    });
    if (status.steps > 0) this.enqueue(() => this.findPlace());
    if (status.phase === "finished") this.settle?.(status);
  }

  private async findPlace(): Promise<void> {
    const named = this.wanted.peek();
    const found = named && (await this.navigate({ named }));
    const place = found ?? (await this.navigate({ to: this.lastStep }));
    if (!place || !this.isCurrent.peek()) return;
    this.place.value = place;
    if (!named || !this.isFinished.peek()) return;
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
