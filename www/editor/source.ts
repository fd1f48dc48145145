// Reading and changing the workspace's text by span.

import type { Span } from "../generated/types.ts";
import { files, pane, request, shownFile } from "../state/workspace.ts";
import { editors } from "./annotations.ts";
import { rangeOf } from "./offsets.ts";

/** The line on which a span starts, counted from 1. */
export function lineOf(span: Span): number | undefined {
  const range = rangeOf(files.value, span);
  const text = range && editors.get(range.file)?.state.doc;
  return text?.lineAt(Math.min(range?.from ?? 0, text.length)).number;
}

/** As in "Line 7", or with the file's name if the project has several. */
export function placeOf(span: Span): string {
  const file = files.value[rangeOf(files.value, span)?.file ?? 0];
  return request.value.library.length > 0
    ? `${file?.name}:${lineOf(span)}`
    : `Line ${lineOf(span)}`;
}

/** An edit like one that the user typed: it can be undone. */
export function replaceSpan(span: Span, insert: string): void {
  const range = rangeOf(files.peek(), span);
  if (!range) return;
  const changes = { from: range.from, to: range.to, insert };
  editors.get(range.file)?.dispatch({ changes, userEvent: "input" });
}

export function putCursorAt(span: Span): void {
  const range = rangeOf(files.peek(), span);
  const editor = range && editors.get(range.file);
  if (range) shownFile.value = range.file;
  pane.value = "source";
  editor?.dispatch({ selection: { anchor: range?.from ?? 0 }, scrollIntoView: true });
  // A hidden editor can take the focus only once it is drawn.
  requestAnimationFrame(() => editor?.focus());
}
