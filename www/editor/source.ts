// Reading and changing the workspace's text by span.

import type { Span } from "../generated/types.ts";
import { programs } from "../state/workspace.ts";
import { editors } from "./annotations.ts";
import { rangeOf } from "./offsets.ts";

/** The line on which a span starts, counted from 1. */
export function lineOf(span: Span): number | undefined {
  const range = rangeOf(programs.value, span);
  const text = range && editors.get(range.file)?.state.doc;
  return text?.lineAt(Math.min(range?.from ?? 0, text.length)).number;
}

/** An edit like one that the user typed: it can be undone. */
export function replaceSpan(span: Span, insert: string): void {
  const range = rangeOf(programs.peek(), span);
  if (!range) return;
  const changes = { from: range.from, to: range.to, insert };
  editors.get(range.file)?.dispatch({ changes, userEvent: "input" });
}

export function putCursorAt(span: Span): void {
  const range = rangeOf(programs.peek(), span);
  const editor = range && editors.get(range.file);
  editor?.dispatch({ selection: { anchor: range?.from ?? 0 }, scrollIntoView: true });
  editor?.focus();
}
