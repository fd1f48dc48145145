import { Compartment, EditorState, Prec, StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { computed, effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { languageOf } from "../run/wasm.ts";
import { notify } from "../state/notices.ts";
import { editProgram, files, mainRun, programs, shownFile, view } from "../state/workspace.ts";
import { annotations, editors, pointedAt, revealed } from "./annotations.ts";
import { extensionsFor } from "./extensions.ts";
import { FileTools } from "./FileTabs.tsx";
import { highlighting } from "./highlighting.ts";
import { annotate, type Locate, showOutcome } from "./marks.ts";
import { rangeOf } from "./offsets.ts";
import "./editor.css";

const LANGUAGE_NAMES = { viper: "Viper", chalice: "Chalice", c: "C" };

/** One of the workspace's programs. It must be made anew when another document is opened. */
export function Editor({ file }: { file: number }) {
  const container = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (container.current ? mount(container.current, file) : undefined), [file]);

  const name = files.value[file]?.name ?? "";
  const language = languageOf(name);
  const count = programs.value.length;
  const isProgram = file < count;
  const isShown = isProgram ? shownFile.value < count : shownFile.value === file;
  const rename = (input: HTMLInputElement) => {
    const renamed = languageOf(input.value);
    if (!isProgram || (count === 1 ? renamed : renamed === "c")) {
      editProgram(file, { name: input.value });
    } else {
      notify("The name's ending gives the language: `.vpr`, `.chalice` or `.c`.", "problem");
      input.value = name;
    }
  };
  return (
    <div class="editor" hidden={!isShown}>
      <div class="editor-title">
        <input
          type="text"
          aria-label={file === 1 && isProgram ? "New file's name" : "File name"}
          spellcheck={false}
          defaultValue={name}
          onChange={(event) => rename(event.currentTarget)}
        />
        {language && <span class="badge">{LANGUAGE_NAMES[language]}</span>}
        <FileTools file={file} />
      </div>
      <div class="editor-text" ref={container} />
    </div>
  );
}

function mount(parent: HTMLElement, file: number): () => void {
  const colours = new Compartment();
  // The highest precedence makes the innermost elements, so tokens do not split other marks.
  const isPrelude = file >= programs.peek().length && view.peek().exercise !== undefined;
  const extensions = [
    extensionsFor(file),
    EditorState.readOnly.of(isPrelude),
    Prec.highest(colours.of([])),
  ];
  const editor = new EditorView({ parent, doc: files.peek()[file]?.text, extensions });
  editors.set(file, editor);
  // The help needs the whole module, which a reader who only watches can do without.
  const assist = () =>
    import("./assistance.ts").then(
      ({ assistance }) =>
        editor.dispatch({ effects: StateEffect.appendConfig.of(assistance(file)) }),
      () => {},
    );
  const waiting = new AbortController();
  waiting.signal.onabort = assist;
  for (const event of ["focusin", "pointermove"]) {
    parent.addEventListener(event, () => waiting.abort(), { signal: waiting.signal });
  }
  // The dialog that led to a new file gives the focus back first.
  if (editor.state.doc.length === 0 && file === shownFile.peek()) setTimeout(() => editor.focus());

  const name = computed(() => files.value[file]?.name ?? "");
  const locate: Locate = (span) => {
    const range = rangeOf(files.peek(), span);
    return range?.file === file && range.to <= editor.state.doc.length ? range : undefined;
  };
  // After an edit, the old marks move with the text until the new run has news.
  const effects = [
    effect(() => editor.dispatch({ effects: colours.reconfigure(highlighting(name.value)) })),
    effect(() => {
      const status = mainRun.isCurrent.value && mainRun.status.value;
      if (status) untracked(() => showOutcome(editor, status.outcome, locate));
    }),
    effect(() => {
      const all = [...annotations.value.values()].flat();
      if (pointedAt.value) all.push({ span: pointedAt.value, mark: "pointed-at" });
      if (mainRun.isCurrent.peek()) editor.dispatch(annotate(editor.state.doc, all, locate));
    }),
    revealed.subscribe((target) => {
      const range = target && mainRun.isCurrent.peek() && locate(target.span);
      if (!range) return;
      shownFile.value = file;
      editor.dispatch({ effects: EditorView.scrollIntoView(range.from, { yMargin: 60 }) });
    }),
  ];
  return () => {
    for (const dispose of effects) dispose();
    if (editors.get(file) === editor) editors.delete(file);
    editor.destroy();
  };
}
