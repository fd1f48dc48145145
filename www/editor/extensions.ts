import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { editProgram, files, mainRun, programs } from "../state/workspace.ts";
import { indentation } from "./indentation.ts";
import { marks } from "./marks.ts";
import { spanOf } from "./offsets.ts";

/** What every editor has. It is made anew for each document that is opened. */
export function extensionsFor(file: number): Extension[] {
  const goToLine = (editor: EditorView, position: number) => {
    const { from, to } = editor.state.doc.lineAt(position);
    const span = spanOf(files.peek(), { file, from, to });
    mainRun.go((place) => ({ within: { span, after: place.id } }));
    return false;
  };
  const goToCursor = (editor: EditorView) => {
    const { empty, head } = editor.state.selection.main;
    return empty && goToLine(editor, head);
  };
  const leaveForTimeline = (editor: EditorView) => {
    goToCursor(editor);
    document.querySelector<HTMLElement>(".timeline [role=slider]")?.focus();
    return true;
  };
  return [
    lineNumbers({ domEventHandlers: { click: (editor, line) => goToLine(editor, line.from) } }),
    marks,
    history(),
    indentation,
    bracketMatching(),
    highlightSpecialChars(),
    EditorView.lineWrapping,
    EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }]),
    keymap.of([
      { key: "Mod-Enter", run: leaveForTimeline },
      ...defaultKeymap,
      ...historyKeymap,
      ...searchKeymap,
      ...lintKeymap,
      indentWithTab,
    ]),
    EditorView.domEventHandlers({ click: (_, editor) => goToCursor(editor) }),
    EditorView.contentAttributes.of({
      "aria-label":
        file >= programs.peek().length ? "Imported file" : file === 0 ? "Program" : "New program",
      tabindex: "0",
    }),
    EditorView.updateListener.of(({ docChanged, state, changes }) => {
      if (docChanged) editProgram(file, { text: state.doc.toString() }, changes);
    }),
  ];
}
