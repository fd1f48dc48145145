import { PencilLine, Play } from "lucide-preact";
import { rangeOf } from "../editor/offsets.ts";
import type { LessonListing, Program } from "../generated/types.ts";
import { highlight } from "../run/wasm.ts";
import { isOpen, openListing } from "./library.ts";

export function Listing({ lesson, listing }: { lesson: string; listing: LessonListing }) {
  const { name, expected, isExercise, isRepeated, request, solution } = listing;
  return (
    <div class={`lesson-listing ${isOpen(listing) ? "is-open" : ""}`}>
      <button type="button" onClick={() => openListing(lesson, listing)}>
        {isExercise ? <PencilLine /> : <Play />}
        <span>{isExercise ? "Start the exercise" : <code>{name}</code>}</span>
        {!isExercise && <span class={`badge ${expected}`}>{expected}</span>}
      </button>
      {!isExercise && !isRepeated && request.programs.map(coloured)}
      {solution.length > 0 && (
        <details>
          <summary>A solution</summary>
          {solution.map(coloured)}
        </details>
      )}
    </div>
  );
}

function coloured(program: Program) {
  const tokens = highlight(program.name, program.text);
  let position = 0;
  const parts = tokens.flatMap((token) => {
    const { from = 0, to = 0 } = rangeOf([program], token.span) ?? {};
    if (from < position) return [];
    const plain = program.text.slice(position, from);
    position = to;
    const word = program.text.slice(from, to);
    return [
      plain,
      <span key={from} class={`token-${token.class}`}>
        {word}
      </span>,
    ];
  });
  return (
    <pre key={program.name}>
      {parts}
      {program.text.slice(position)}
    </pre>
  );
}
