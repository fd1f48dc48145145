// Colours come from the verifier's own lexers.

import { RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Program } from "../generated/types.ts";
import { highlight } from "../run/wasm.ts";
import { rangeOf } from "./offsets.ts";

/** In characters: up to the first, colours follow each key; past the second, there are none. */
const INSTANT_LENGTH = 50_000;
const LONGEST = 1_000_000;
const PAUSE_MILLISECONDS = 500;

function colour(program: Program): DecorationSet {
  const builder = new RangeSetBuilder<Decoration>();
  const tokens = program.text.length > LONGEST ? [] : highlight(program.name, program.text);
  for (const token of tokens.sort((one, other) => one.span.start - other.span.start)) {
    const range = rangeOf([program], token.span);
    if (range)
      builder.add(range.from, range.to, Decoration.mark({ class: `token-${token.class}` }));
  }
  return builder.finish();
}

export function highlighting(name: string) {
  return ViewPlugin.define(
    (view) => {
      const colourAll = () => colour({ name, text: view.state.doc.toString() });
      let timer: ReturnType<typeof setTimeout> | undefined;
      return {
        decorations: colourAll(),
        update({ docChanged, changes, state }: ViewUpdate) {
          if (!docChanged) return;
          clearTimeout(timer);
          if (state.doc.length <= INSTANT_LENGTH) {
            this.decorations = colourAll();
            return;
          }
          this.decorations = this.decorations.map(changes);
          timer = setTimeout(() => {
            this.decorations = colourAll();
            view.dispatch({});
          }, PAUSE_MILLISECONDS);
        },
        destroy: () => clearTimeout(timer),
      };
    },
    { decorations: (plugin) => plugin.decorations },
  );
}
