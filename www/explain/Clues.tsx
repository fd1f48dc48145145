import { pointsAt } from "../editor/annotations.ts";
import { lineOf } from "../editor/source.ts";
import type { Clue, Valuation } from "../generated/types.ts";

/** Formulas, each with the line that it stems from. */
export function Formulas({ clues }: { clues: Clue[] }) {
  return (
    <ul class="formulas">
      {clues.map(({ text, span }, index) => (
        <li key={index} {...pointsAt(span)}>
          <code>{text}</code>
          <small>line {lineOf(span)}</small>
        </li>
      ))}
    </ul>
  );
}

export function Counterexample({ valuations }: { valuations: Valuation[] }) {
  if (valuations.length === 0) return <p class="empty">It fails whatever the values are.</p>;
  return (
    <ul class="valuations" aria-label="Values">
      {valuations.map(({ name, value }) => (
        <li key={name}>
          <code>{value === null ? name : `${name} = ${value}`}</code>
          {value === null && <small> an object</small>}
        </li>
      ))}
    </ul>
  );
}
