// Indents by brackets, and a contract's clauses one step further, in all three languages.

import { indentOnInput, indentService } from "@codemirror/language";
import { EditorState } from "@codemirror/state";

const CLAUSE = /^\s*(requires|ensures|invariant|decreases|lockchange)\b/;

/** A line after which a contract may follow. */
const HEAD = /^\s*(method|function|while)\b[^{}]*$/;

export const indentation = [
  indentService.of((context, position) => {
    const own = context.textAfterPos(position);
    const start = context.lineAt(position, 1).from;
    let above = context.lineAt(
      start === position && context.simulatedBreak === position ? position : Math.max(0, start - 1),
      -1,
    );
    while (!above.text.trim() && above.from > 0) above = context.lineAt(above.from - 1, -1);
    if (start === 0) return 0;
    const code = above.text.replace(/\/\/.*/, "").trimEnd();
    const indent = context.countColumn(above.text, above.text.search(/\S|$/));
    const opens = Number(/[{([]$/.test(code));
    const isInContract = CLAUSE.test(code);
    let steps = opens - Number(/^\s*[})\]]/.test(own));
    if (isInContract && (opens || /^\s*\{/.test(own))) steps--;
    else if (HEAD.test(code) && !/^\s*\{/.test(own)) steps++;
    return Math.max(0, indent + steps * context.unit);
  }),
  indentOnInput(),
  EditorState.languageData.of(() => [{ indentOnInput: /^\s*[{}]$/ }]),
];
