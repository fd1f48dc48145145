// How views point into the editors.

import type { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Span } from "../generated/types.ts";

export type Annotation =
  /** A CSS class for the text. */
  | { span: Span; mark: string }
  /** A CSS class for the line on which the span starts. */
  | { span: Span; line: string }
  /** A block above the span's first line, or below its last. */
  | { span: Span; side: "above" | "below"; content: ComponentChildren };

/** The editors on the page, by file. */
export const editors = new Map<number, EditorView>();

export const annotations = signal<ReadonlyMap<object, Annotation[]>>(new Map());
export const revealed = signal<{ span: Span } | null>(null);
export const pointedAt = signal<Span | null>(null);

/** Annotates the source for as long as the component lives. `create` reruns when `input` changes. */
export function useAnnotations<Input>(input: Input, create: (input: Input) => Annotation[]): void {
  const owner = useMemo(() => ({}), []);
  useLayoutEffect(() => {
    annotations.value = new Map(annotations.peek()).set(owner, create(input));
  }, [input]);
  useLayoutEffect(
    () => () => {
      annotations.value = new Map([...annotations.peek()].filter(([other]) => other !== owner));
    },
    [owner],
  );
}

/** Scrolls a span into view. */
export function reveal(span: Span): void {
  revealed.value = { span };
}

/** Props that mark a span in the source while the pointer is on their element. */
export function pointsAt(span: Span) {
  return {
    onPointerEnter: () => {
      pointedAt.value = span;
    },
    onPointerLeave: () => {
      pointedAt.value = null;
    },
  };
}
