import { pointsAt } from "../editor/annotations.ts";
import { lineOf } from "../editor/source.ts";
import type { Clue, Need, Valuation } from "../generated/types.ts";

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

const STATUSES = { met: "✓ met", failed: "✕ fails", waiting: "… comes later" };

export function Conjuncts({ conjuncts }: { conjuncts: Need[] }) {
  return (
    <ul class="formulas">
      {conjuncts.map(({ text, span, status }, index) => (
        <li key={index} class={`need-${status}`} {...pointsAt(span)}>
          <code>{text}</code>
          <small>{STATUSES[status]}</small>
        </li>
      ))}
    </ul>
  );
}

/** Values from the solver that fit all that the proof knows. No run need ever have them. */
export function UnprovenState({ valuations }: { valuations: Valuation[] }) {
  return (
    <>
      <Valuations valuations={valuations} empty="It is false whatever the values are." />
      <p class="empty">
        The proof cannot rule this state out. If no run gets into it, a specification says too
        little.
      </p>
    </>
  );
}

export function Valuations({ valuations, empty }: { valuations: Valuation[]; empty: string }) {
  if (valuations.length === 0) return <p class="empty">{empty}</p>;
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
