// Z3's own `(reset)` keeps its term numbers and its allocator's state, which steer its search, so
// an answer near the budget would depend on what ran before. Here a reset puts back a copy of Z3's
// whole memory instead. That is exact, it is quicker, and nothing can leak.

/** The part of Z3's Emscripten module that is used. */
export interface Z3Exports {
  HEAPU8: Uint8Array;
  UTF8ToString(pointer: number): string;
  _malloc(bytes: number): number;
  _free(pointer: number): void;
  _set_noop_error_handler(context: number): void;
  _Z3_mk_config(): number;
  _Z3_mk_context(config: number): number;
  _Z3_eval_smtlib2_string(context: number, script: number): number;
}

/** A script that starts so gives the set-up of its context in the rest of its first line. */
const RESET = /^\(reset\)(.*)/;

/** More than a new context takes, so that such a block lies above all that is in use. */
const LARGE_BLOCK = 32 << 20;

export class Contexts {
  private readonly encoder = new TextEncoder();
  private readonly untouched: Uint8Array;
  private readonly prepared = new Map<string, { context: number; memory: Uint8Array }>();
  private context = 0;

  /** Below `dataStart` lies only the stack, which is empty between calls. */
  constructor(
    private readonly z3: Z3Exports,
    private readonly dataStart: number,
  ) {
    this.untouched = this.copyMemory();
  }

  evaluate(script: string): string {
    const [firstLine = "", setUp] = RESET.exec(script) ?? [];
    if (setUp !== undefined || this.context === 0) this.reset(setUp ?? "");
    return this.send(script.slice(firstLine.length));
  }

  private reset(setUp: string): void {
    const { z3 } = this;
    const known = this.prepared.get(setUp);
    z3.HEAPU8.set(known?.memory ?? this.untouched, this.dataStart);
    this.context = known?.context ?? z3._Z3_mk_context(z3._Z3_mk_config());
    if (known) return;
    z3._set_noop_error_handler(this.context);
    const answer = this.send(setUp);
    if (answer.includes("(error")) throw new Error(answer);
    this.prepared.set(setUp, { context: this.context, memory: this.copyMemory() });
  }

  private copyMemory(): Uint8Array {
    const end = this.allocate(LARGE_BLOCK);
    this.z3._free(end);
    return this.z3.HEAPU8.slice(this.dataStart, end);
  }

  private send(script: string): string {
    // Emscripten's own string passing uses the stack, which a long script overflows.
    const bytes = this.encoder.encode(`${script}\0`);
    const pointer = this.allocate(bytes.length);
    this.z3.HEAPU8.set(bytes, pointer);
    const answer = this.z3.UTF8ToString(this.z3._Z3_eval_smtlib2_string(this.context, pointer));
    this.z3._free(pointer);
    return answer;
  }

  private allocate(bytes: number): number {
    const pointer = this.z3._malloc(bytes);
    if (pointer === 0) throw new Error("out of memory");
    return pointer;
  }
}
