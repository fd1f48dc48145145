import { Check, PencilLine, Play } from "lucide-preact";
import { rangeOf } from "../editor/offsets.ts";
import type { LessonListing, Program } from "../generated/types.ts";
import { highlight } from "../run/wasm.ts";
import { open } from "../state/session.ts";
import { pane } from "../state/workspace.ts";
import { type Entry, isOpen, linkTo, progressIn } from "./library.ts";
import { SHEET } from "./marking.ts";

const INVITATIONS = { blank: "Start", started: "Go on with", solved: "Open" };

export function Listing({ lesson, listing }: { lesson: Entry; listing: LessonListing }) {
  const { name, expected, points, isRepeated, request, solution } = listing;
  const progress = points === null ? undefined : progressIn(lesson, listing);
  const isSheet = lesson.id === SHEET;
  const choose = () => {
    if (!(progress && isOpen(lesson, listing))) open(linkTo(lesson, listing));
    pane.value = "source";
  };
  return (
    <div class={`lesson-listing ${isOpen(lesson, listing) ? "is-open" : ""}`}>
      <button type="button" onClick={choose}>
        {progress ? <PencilLine /> : <Play />}
        <span>
          {progress && `${INVITATIONS[progress]} `}
          {progress && !isSheet ? "the exercise" : <code>{name}</code>}
        </span>
        {!progress && expected && <span class={`badge ${expected}`}>{expected}</span>}
        {progress === "solved" ? (
          <span class="badge verified">
            <Check /> solved
          </span>
        ) : (
          progress &&
          isSheet && <span class="badge">{points === 1 ? "1 point" : `${points} points`}</span>
        )}
      </button>
      {!progress && !isRepeated && request.programs.map(coloured)}
      {solution.length > 0 && (
        <details>
          <summary>{isSheet ? "The model solution" : "A solution"}</summary>
          {solution.map(coloured)}
        </details>
      )}
    </div>
  );
}

export function Prelude({ program }: { program: Program }) {
  return (
    <details class="lesson-listing" open>
      <summary>
        <code>{program.name}</code>
      </summary>
      {coloured(program)}
    </details>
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
