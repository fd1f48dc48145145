import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { type Annotation, pointsAt, useAnnotations } from "../../editor/annotations.ts";
import type {
  ConditionAnswer,
  FormulaLine,
  FormulaRow,
  NamedFormula,
  RowRole,
} from "../../generated/types.ts";
import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Checkbox, Panel } from "../../ui/controls.tsx";
import { Narration } from "../../ui/Narration.tsx";
import { ScriptDialog } from "../../ui/ScriptDialog.tsx";
import "./formula.css";

const showsBookkeeping = signal(false);

/** What stands before a row, and what joins it to the next. */
const WORDS: Record<RowRole, [label: string, connective: string]> = {
  premise: ["assume", "⇒"],
  bookkeeping: ["assume", "⇒"],
  check: ["check", "∧"],
  branch: ["branch", ""],
  rest: ["", ""],
};

export function Formula({ run }: { run: Run }) {
  const place = run.place.value;
  const bookkeeping = showsBookkeeping.value;
  const plain = useInspection(run, "vcg", place && !bookkeeping ? { step: place.id } : null);
  const full = useInspection(run, "vcg", place && bookkeeping ? { inFull: place.id } : null);
  const view = bookkeeping ? full : plain;
  const [showsScript, setShowsScript] = useState(false);
  const script = useInspection(run, "vcg", showsScript && place ? { script: place.id } : null);
  useAnnotations(view, (view) => view?.lines.map(betweenTheLines) ?? []);
  if (!view || !place) return null;

  const [first, ...shared] = view.formulas;
  const tools = (
    <span class="toolbar">
      <Checkbox
        label="Bookkeeping"
        checked={bookkeeping}
        onChange={(checked) => {
          showsBookkeeping.value = checked;
        }}
      />
      <button type="button" class="button small" onClick={() => run.go({ to: view.lastStep })}>
        Final formula
      </button>
      <button type="button" class="button small" onClick={() => setShowsScript(true)}>
        SMT-LIB
      </button>
    </span>
  );
  return (
    <>
      <Narration
        context={view.member}
        span={place.name.span}
        sentence={view.sentence}
        failure={view.failure}
      />
      <Panel title={view.answer ? "Verification condition" : "Weakest precondition"} tools={tools}>
        {first && <Rows formula={first} />}
        {shared.map((formula) => (
          <Rows key={formula.name} formula={formula} />
        ))}
        {view.isCut && <p class="empty">The rest is left out here. The SMT-LIB has all of it.</p>}
        <p class="empty formula-legend">
          <code>H.f</code> maps each object to the value of its field <code>f</code>, and{" "}
          <code>Π.f</code> to the permission held. All branches must hold. A subscript is a version.{" "}
          <code>⟨…⟩</code> is what a function reads of the heap.
        </p>
      </Panel>
      {view.answer && <Axioms answer={view.answer} />}
      {script && <ScriptDialog script={script} onClose={() => setShowsScript(false)} />}
    </>
  );
}

function betweenTheLines({ span, name, text, isCurrent }: FormulaLine): Annotation {
  const content = (
    <div class={`formula-line ${isCurrent ? "current" : ""}`}>
      <b>{name} ≡</b>
      <span>{text}</span>
    </div>
  );
  return { span, side: "above", content };
}

function Rows({ formula: { name, rows } }: { formula: NamedFormula }) {
  // A last check needs no `∧ true` after it.
  const shown = rows.filter(
    ({ role, text }, index) =>
      role !== "rest" || text !== "true" || rows[index - 1]?.role !== "check",
  );
  return (
    <div class="formula">
      <code class="formula-name">{name} ≡</code>
      <ul class="formula-rows">
        {shown.map((row, index) => (
          <Row
            key={`${row.key} ${row.isNew}`}
            row={row}
            goesOn={shown[index + 1]?.depth === row.depth}
          />
        ))}
      </ul>
    </div>
  );
}

function Row({
  row: { role, depth, text, span, isNew, hasFailed },
  goesOn,
}: {
  row: FormulaRow;
  goesOn: boolean;
}) {
  const [label, connective] = WORDS[role];
  const change = isNew && role !== "rest" ? "added" : "";
  return (
    <li
      class={`row ${role} ${change} ${hasFailed ? "fails" : ""}`}
      style={{ "--depth": depth }}
      {...pointsAt(span)}
    >
      <small>{hasFailed ? "✕ fails" : label}</small>
      <code>
        {text}
        {goesOn && <b>&nbsp;{connective}</b>}
      </code>
    </li>
  );
}

function Axioms({ answer: { axioms } }: { answer: ConditionAnswer }) {
  if (axioms.length === 0) return null;
  return (
    <Panel title="Axioms that Z3 may use">
      <ul>
        {axioms.map((axiom) => (
          <li key={axiom} class="row">
            <code>{axiom}</code>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
