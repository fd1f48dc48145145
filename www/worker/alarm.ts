/** `setTimeout` fires at once for anything longer. */
const LONGEST_DELAY = 2 ** 31 - 1;

export class Alarm {
  private timer?: ReturnType<typeof setTimeout>;

  get isSet(): boolean {
    return this.timer !== undefined;
  }

  set(milliseconds: number, ring: () => void): void {
    this.clear();
    this.timer = setTimeout(
      () => {
        this.timer = undefined;
        ring();
      },
      Math.min(milliseconds, LONGEST_DELAY),
    );
  }

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
