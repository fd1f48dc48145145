// Spans count UTF-8 bytes through all programs; the editor counts UTF-16 units in one.

import type { ChangeDesc } from "@codemirror/state";
import type { Program, Span } from "../generated/types.ts";

export interface Range {
  file: number;
  from: number;
  to: number;
}

/** The same places in both counts: the start of a text, and the end of each non-ASCII unit. */
interface Table {
  bytes: number[];
  units: number[];
}

const tables = new WeakMap<Program, Table>();

function tableOf(program: Program): Table {
  let table = tables.get(program);
  if (!table) {
    table = { bytes: [0], units: [0] };
    let extra = 0;
    for (let index = 0; index < program.text.length; index++) {
      const unit = program.text.charCodeAt(index);
      if (unit < 0x80) continue;
      // Each half of a surrogate pair accounts for two of its four bytes.
      extra += unit < 0x800 || (unit >= 0xd800 && unit < 0xe000) ? 1 : 2;
      table.units.push(index + 1);
      table.bytes.push(index + 1 + extra);
    }
    tables.set(program, table);
  }
  return table;
}

function convert(offset: number, source: number[], target: number[]): number {
  let [low, high] = [0, source.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((source[middle] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return offset - (source[low] ?? 0) + (target[low] ?? 0);
}

function bytesBefore(program: Program, position: number): number {
  const { bytes, units } = tableOf(program);
  return convert(position, units, bytes);
}

/** As in `Sources`, one unused offset follows each file. */
function extentOf(program: Program): number {
  return bytesBefore(program, program.text.length) + 1;
}

/** Undefined for a span in an imported file. */
export function rangeOf(programs: Program[], span: Span): Range | undefined {
  let base = 0;
  for (const [file, program] of programs.entries()) {
    const next = base + extentOf(program);
    if (span.start < next) {
      const { bytes, units } = tableOf(program);
      const position = (offset: number) =>
        Math.min(convert(offset - base, bytes, units), program.text.length);
      return { file, from: position(span.start), to: position(Math.max(span.start, span.end)) };
    }
    base = next;
  }
  return undefined;
}

export function spanOf(programs: Program[], { file, from, to }: Range): Span {
  const base = programs.slice(0, file).reduce((sum, program) => sum + extentOf(program), 0);
  const offset = (position: number) =>
    base + (programs[file] ? bytesBefore(programs[file], position) : 0);
  return { start: offset(from), end: offset(to) };
}

interface Edit {
  before: Program[];
  after: Program[];
  file: number;
  moves: ChangeDesc;
}

export function movedSpan(span: Span, { before, after, file, moves }: Edit): Span {
  const range = rangeOf(before, span);
  if (range?.file !== file) return range ? spanOf(after, range) : span;
  const from = moves.mapPos(range.from, 1);
  return spanOf(after, { file, from, to: Math.max(from, moves.mapPos(range.to, -1)) });
}
