import { signal } from "@preact/signals";
import type { Run } from "../run/run.ts";

/** At normal speed. */
const STEP_MILLISECONDS = 1100;

/** The ways to walk through a run, for buttons and keys alike. */
export class Playback {
  readonly isPlaying = signal(false);
  readonly speed = signal(1);
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly run: Run) {}

  to = (step: number) => this.run.go({ to: Math.max(0, step) });
  first = () => this.to(0);
  last = () => this.to(this.steps - 1);
  back = () => this.run.go(({ id }) => ({ back: id }));
  into = () => this.run.go(({ id }) => ({ into: id }));
  private next = () => this.run.go(({ id }) => ({ to: id + 1 }));
  out = () => this.run.go(({ id }) => ({ out: id }));
  forward = async () => (await this.run.go(({ id }) => ({ over: id }))) || this.next();

  nextLandmark = () => {
    const next = this.landmarks.find((step) => step > this.step);
    return this.to(next ?? this.steps - 1);
  };

  previousLandmark = () => this.to(this.landmarks.findLast((step) => step < this.step) ?? 0);

  toggle = () => {
    if (this.isPlaying.peek()) return this.pause();
    this.isPlaying.value = true;
    if (this.isAtEnd) this.first().then(() => this.wait());
    else this.tick();
  };

  pause = () => {
    clearTimeout(this.timer);
    this.isPlaying.value = false;
  };

  private async tick(): Promise<void> {
    const moved = await this.next();
    if (!moved || this.isAtEnd) this.pause();
    else this.wait();
  }

  private wait(): void {
    clearTimeout(this.timer);
    if (!this.isPlaying.peek()) return;
    this.timer = setTimeout(() => this.tick(), STEP_MILLISECONDS / this.speed.peek());
  }

  private get step(): number {
    return this.run.place.peek()?.id ?? 0;
  }

  private get steps(): number {
    return this.run.status.peek()?.steps ?? 0;
  }

  private get isAtEnd(): boolean {
    return this.run.isFinished.peek() && this.step + 1 >= this.steps;
  }

  private get landmarks(): number[] {
    return (this.run.status.peek()?.landmarks ?? []).map(({ step }) => step).sort((a, b) => a - b);
  }
}
