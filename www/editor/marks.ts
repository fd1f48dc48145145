// Draws a run's results, and the views' annotations, in an editor.

import { setDiagnostics } from "@codemirror/lint";
import {
  RangeSet,
  type RangeValue,
  StateEffect,
  StateField,
  type Text,
  type TransactionSpec,
} from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter, WidgetType } from "@codemirror/view";
import { type ComponentChildren, h, render } from "preact";
import type { MemberOutcome, Outcome, Span } from "../generated/types.ts";
import { Prose } from "../ui/Prose.tsx";
import type { Annotation } from "./annotations.ts";
import type { Range } from "./offsets.ts";

/** Where a span lies in this editor, if it does. */
export type Locate = (span: Span) => Range | undefined;

/** Ranges that move with the text until they are replaced. */
function rangeField<Value extends RangeValue>() {
  const replace = StateEffect.define<RangeSet<Value>>();
  const field = StateField.define<RangeSet<Value>>({
    create: () => RangeSet.empty,
    update: (ranges, { effects, changes }) =>
      effects.findLast((effect) => effect.is(replace))?.value ?? ranges.map(changes),
  });
  return { field, replace };
}

const decorations = rangeField<Decoration>();
const members = rangeField<GutterMarker>();

export const marks = [
  decorations.field,
  EditorView.decorations.from(decorations.field),
  members.field,
  gutter({ class: "member-gutter", markers: (view) => view.state.field(members.field) }),
];

const SYMBOLS = { verified: "✓", failed: "✕", unknown: "?", rejected: "✕", waiting: "…" };

class MemberMarker extends GutterMarker {
  constructor(private readonly member: MemberOutcome) {
    super();
  }

  override toDOM(): Node {
    const verdict = this.member.verdict ?? "waiting";
    return Object.assign(document.createElement("span"), {
      className: `member-mark ${verdict}`,
      title: `${this.member.name}: ${verdict}`,
      textContent: SYMBOLS[verdict],
    });
  }
}

class Block extends WidgetType {
  constructor(private readonly content: ComponentChildren) {
    super();
  }

  override eq(other: Block): boolean {
    return other.content === this.content;
  }

  override toDOM(): HTMLElement {
    return draw(this.content, "line-note");
  }

  override destroy(element: HTMLElement): void {
    render(null, element);
  }
}

function draw(content: ComponentChildren, className: string): HTMLElement {
  const element = Object.assign(document.createElement("div"), { className });
  render(content, element);
  return element;
}

export function showOutcome(editor: EditorView, outcome: Outcome, locate: Locate): void {
  const { state } = editor;
  const diagnostics = outcome.diagnostics.flatMap(({ span, severity, message }) => {
    const range = locate(span);
    const renderMessage = () => draw(h(Prose, { text: message }), "diagnostic-message");
    return range ? { from: range.from, to: range.to, severity, message, renderMessage } : [];
  });
  const markers = outcome.members.flatMap((member) => {
    const range = locate(member.span);
    return range ? new MemberMarker(member).range(state.doc.lineAt(range.from).from) : [];
  });
  const effects = members.replace.of(RangeSet.of(markers, true));
  editor.dispatch(setDiagnostics(state, diagnostics), { effects });
}

export function annotate(text: Text, annotations: Annotation[], locate: Locate): TransactionSpec {
  const ranges = annotations.flatMap((annotation) => {
    const range = locate(annotation.span);
    if (!range) return [];
    const { from, to } = range;
    if ("mark" in annotation) {
      return from < to ? Decoration.mark({ class: annotation.mark }).range(from, to) : [];
    }
    if ("line" in annotation) {
      return Decoration.line({ class: annotation.line }).range(text.lineAt(from).from);
    }
    const isAbove = annotation.side === "above";
    const block = { widget: new Block(annotation.content), block: true, side: isAbove ? -1 : 1 };
    return Decoration.widget(block).range(isAbove ? text.lineAt(from).from : text.lineAt(to).to);
  });
  return { effects: decorations.replace.of(Decoration.set(ranges, true)) };
}
