import { pointsAt, reveal } from "../editor/annotations.ts";
import { lineOf, placeOf, putCursorAt } from "../editor/source.ts";
import type { Diagnostic } from "../generated/types.ts";
import { mainRun } from "../state/workspace.ts";
import { Prose } from "../ui/Prose.tsx";

const MOST_LISTED = 100;

/** Leaves out a note that repeats the message about the same line. */
function notesOf({ notes, message, span }: Diagnostic) {
  return notes.filter(
    (note) => !message.includes(note.message) || lineOf(note.span) !== lineOf(span),
  );
}

export function Problems({ diagnostics }: { diagnostics: Diagnostic[] }) {
  if (diagnostics.length === 0) return null;
  const visit = async ({ span }: Diagnostic, index: number) => {
    if (await mainRun.go({ diagnostic: index })) reveal(span);
    else putCursorAt(span);
  };
  return (
    <ul class="problems" aria-label="Problems">
      {diagnostics.slice(0, MOST_LISTED).map((diagnostic, index) => (
        <li key={index}>
          <button
            type="button"
            class={`problem ${diagnostic.severity}`}
            title={diagnostic.id}
            onClick={() => visit(diagnostic, index)}
          >
            <span class="problem-place">
              {diagnostic.severity === "error" ? "✕" : "!"} {placeOf(diagnostic.span)}
            </span>
            <span>
              <Prose text={diagnostic.message} />
              {notesOf(diagnostic).map(({ span, message }) => (
                <small key={span.start} {...pointsAt(span)}>
                  {placeOf(span)}: <Prose text={message} />
                </small>
              ))}
            </span>
          </button>
        </li>
      ))}
      {diagnostics.length > MOST_LISTED && (
        <li class="empty">and {diagnostics.length - MOST_LISTED} more</li>
      )}
    </ul>
  );
}
