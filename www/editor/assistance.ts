// Hover, completion, signature help, going to a definition and renaming, from the front ends' outlines.

import {
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { type EditorState, type Extension, StateField } from "@codemirror/state";
import {
  EditorView,
  hoverTooltip,
  keymap,
  showDialog,
  showTooltip,
  type Tooltip,
} from "@codemirror/view";
import type { DeclaredName, Request, Span } from "../generated/types.ts";
import { highlight } from "../run/wasm.ts";
import { symbolsOf } from "../run/whole.ts";
import { notify } from "../state/notices.ts";
import { files, request } from "../state/workspace.ts";
import { editors } from "./annotations.ts";
import { rangeOf, spanOf } from "./offsets.ts";
import { putCursorAt } from "./source.ts";

/** A longer text would hold up typing, as it is parsed on the page's own thread. */
const LONGEST_TEXT = 200_000;

const KEYWORDS =
  "requires ensures invariant decreases predicate function method returns field assert fold unfold unfolding forall exists wildcard package apply while acquire release channel struct unsigned return sizeof";

const known = new WeakMap<Request, Map<number, DeclaredName[] | null>>();

function read(asked: Request, file: number): DeclaredName[] | null {
  const all = [...asked.programs, ...asked.library];
  if (all.some(({ text }) => text.length > LONGEST_TEXT)) return null;
  try {
    return symbolsOf(asked, file);
  } catch {
    // The text is nested more deeply than this thread's stack allows.
    return null;
  }
}

function namesIn(file: number): DeclaredName[] | null {
  const byFile = known.get(request.peek()) ?? new Map<number, DeclaredName[] | null>();
  known.set(request.peek(), byFile);
  if (!byFile.has(file)) byFile.set(file, read(request.peek(), file));
  return byFile.get(file) ?? null;
}

function offsetOf(file: number, position: number): number {
  return spanOf(files.peek(), { file, from: position, to: position }).start;
}

function covers({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

function nameAt(file: number, position: number): DeclaredName | undefined {
  const offset = offsetOf(file, position);
  return namesIn(file)?.find(({ uses }) => uses.some((use) => covers(use, offset)));
}

/** The names that are visible on the line being typed. It is seldom complete, so it is left out. */
function visibleAt(file: number, state: EditorState, position: number): DeclaredName[] {
  const line = state.doc.lineAt(position);
  const outline = (filler: string) => {
    const text = state.sliceDoc(0, line.from) + filler + state.sliceDoc(line.to);
    const all = files.peek().map((own, index) => (index === file ? { ...own, text } : own));
    const count = request.peek().programs.length;
    const names = read(
      { ...request.peek(), programs: all.slice(0, count), library: all.slice(count) },
      file,
    );
    const offset = spanOf(all, { file, from: line.from, to: line.from }).start;
    // A local's scope ends with the last statement of its block, which may be just above.
    const previous = spanOf(all, {
      file,
      from: state.sliceDoc(0, line.from).trimEnd().replace(/;$/, "").length,
      to: 0,
    }).start;
    return names?.filter(({ scope }) => !scope || covers(scope, offset) || covers(scope, previous));
  };
  return outline(line.text) ?? outline(line.text.replace(/[^{}]/g, "")) ?? [];
}

function card(text: string): { dom: HTMLElement } {
  const textContent = text.replace(/\n\s+/g, "\n  ");
  return {
    dom: Object.assign(document.createElement("pre"), { className: "name-card", textContent }),
  };
}

function complete(file: number, context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/[\w$']*/);
  const name = files.peek()[file]?.name ?? "";
  const before = context.state.sliceDoc(context.state.doc.lineAt(context.pos).from, word?.from);
  const isSelected = /(\.|->)$/.test(before);
  if (!word || before.includes("//") || (word.text.length < 2 && !isSelected && !context.explicit))
    return null;
  const names = isSelected
    ? (namesIn(file) ?? visibleAt(file, context.state, context.pos)).filter(
        ({ kind }) => kind === "field",
      )
    : visibleAt(file, context.state, context.pos);
  const declared = names.map(({ name, description, uses }) => ({
    label: name,
    detail: description.split("\n")[0],
    boost: Math.min(uses.length, 9),
  }));
  const keywords = isSelected
    ? []
    : KEYWORDS.split(" ").filter((it) => highlight(name, it).length > 0);
  const options = [...declared, ...keywords.map((label) => ({ label }))];
  return { from: word.from, options, validFor: /^[\w$']*$/ };
}

/** The contract of the call that the cursor is in, from its opening bracket until its closing one. */
function signatureHelp(file: number): Extension {
  const callAround = (state: EditorState) => {
    const { head } = state.selection.main;
    const line = state.doc.lineAt(head);
    const open = /([\w$']+)\((?:[^()]|\([^()]*\))*$/.exec(state.sliceDoc(line.from, head));
    return open && { name: open[1], from: line.from + open.index };
  };
  return StateField.define<Tooltip | null>({
    create: () => null,
    update(shown, { docChanged, selection, state }) {
      if (!docChanged && !selection) return shown;
      const call = callAround(state);
      if (!call || call.from === shown?.pos) return call && shown;
      if (!docChanged) return null;
      const names = visibleAt(file, state, call.from);
      const callee = names.find(({ name, kind }) => name === call.name && kind === "function");
      const isDeclaration = callee && rangeOf(files.peek(), callee.span)?.from === call.from;
      return callee && !isDeclaration
        ? { pos: call.from, above: true, create: () => card(callee.description) }
        : null;
    },
    provide: (field) => showTooltip.from(field),
  });
}

function goToDefinition(file: number, position: number | null): boolean {
  const name = position === null ? undefined : nameAt(file, position);
  if (name) putCursorAt(name.span);
  return name !== undefined;
}

function rename(file: number, editor: EditorView): boolean {
  const name = nameAt(file, editor.state.selection.main.head);
  if (!name || name.isAmbiguous) {
    const why = name
      ? "Another class or struct has a member of this name."
      : "Put the cursor on a declared name, in a program without syntax errors.";
    notify(`Nothing was renamed. ${why}`, "problem");
    return true;
  }
  const asked = request.peek();
  const input = { name: "name", type: "text", value: name.name };
  const { result } = showDialog(editor, {
    label: `Rename ${name.name} to`,
    input,
    focus: true,
    submitLabel: "Rename",
  });
  result.then((form) => {
    const insert = form && String(new FormData(form).get("name")).trim();
    editor.focus();
    if (!insert || insert === name.name || request.peek() !== asked) return;
    const isTaken = namesIn(file)?.some((other) => other.name === insert && overlap(other, name));
    if (
      isTaken ||
      !/^[A-Za-z_]\w*$/.test(insert) ||
      highlight(files.peek()[file]?.name ?? "", insert).length > 0
    ) {
      notify(`Nothing was renamed: \`${insert}\` is taken, or is no name.`, "problem");
      return;
    }
    const ranges = name.uses.flatMap((use) => rangeOf(files.peek(), use) ?? []);
    for (const [index, own] of editors) {
      const changes = ranges
        .filter((it) => it.file === index)
        .map(({ from, to }) => ({ from, to, insert }));
      if (changes.length > 0) own.dispatch({ changes, userEvent: "input" });
    }
  });
  return true;
}

function overlap({ scope: one }: DeclaredName, { scope: other }: DeclaredName): boolean {
  return !one || !other || (one.start <= other.end && other.start <= one.end);
}

export function assistance(file: number): Extension {
  return [
    hoverTooltip((_, position) => {
      const name = nameAt(file, position);
      return name ? { pos: position, above: true, create: () => card(name.description) } : null;
    }),
    autocompletion({ override: [(context) => complete(file, context)], icons: false }),
    signatureHelp(file),
    keymap.of([
      { key: "F12", run: ({ state }) => goToDefinition(file, state.selection.main.head) },
      { key: "F2", run: (editor) => rename(file, editor) },
    ]),
    EditorView.domEventHandlers({
      mousedown: (event, editor) =>
        (event.ctrlKey || event.metaKey) && goToDefinition(file, editor.posAtCoords(event)),
    }),
  ];
}
