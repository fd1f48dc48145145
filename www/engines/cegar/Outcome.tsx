import { useLayoutEffect, useRef } from "preact/hooks";
import { pointsAt, useAnnotations } from "../../editor/annotations.ts";
import { lineOf } from "../../editor/source.ts";
import type { CegarResult, InvariantView } from "../../generated/types.ts";
import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Panel } from "../../ui/controls.tsx";
import { Prose } from "../../ui/Prose.tsx";
import { Inputs } from "./Inputs.tsx";
import { counted } from "./step.tsx";

export function Outcome({ run }: { run: Run }) {
  const result = useInspection(run, "cegar", "result");
  const verdict = run.status.value?.outcome.verdict;
  if (!result) return null;
  return (
    <>
      <p class="outcome-sentence">
        <Prose text={result.sentence} />
      </p>
      {verdict === "verified" && <Invariants invariants={result.invariants} />}
      {verdict === "failed" && <Counterexample run={run} result={result} />}
    </>
  );
}

function Invariants({ invariants }: { invariants: InvariantView[] }) {
  useAnnotations(invariants, (all) =>
    all.map(({ span, cases }) => ({
      span,
      side: "above",
      content: (
        <code class="chip">
          invariant {cases.length > 2 ? `with ${cases.length} cases` : cases.join(" || ")}
        </code>
      ),
    })),
  );
  return (
    <Panel title="Invariants">
      {invariants.length === 0 && <p class="empty">The program has no loop.</p>}
      <ul class="invariants">
        {invariants.map(({ function: name, location, span, cases, note }) => (
          <li key={`${name} ${location}`} {...pointsAt(span)}>
            <span class="muted">
              <code>{name}</code> · line {lineOf(span)} · {location}
            </span>
            {cases.map((text, index) => (
              <code key={text} class="invariant-case">
                {index > 0 && <span class="muted">|| </span>}
                {text}
              </code>
            ))}
            {note && <small class="muted">{note}</small>}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Counterexample({ run, result }: { run: Run; result: CegarResult }) {
  const place = run.place.value;
  const view = useInspection(run, "cegar", place && { run: place.id });
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [view]);
  if (!view) return null;
  const start = (
    <button
      type="button"
      class="text-button"
      onClick={() => run.go({ to: result.firstRunStep ?? 0 })}
    >
      Step through it from the start
    </button>
  );
  return (
    <div class="counterexample">
      <Panel title={`The run, ${counted(view.length, "step")}`} tools={start} class="run-lines">
        <ol ref={list}>
          {view.lines.map(({ step, number, text, span, effect, isCurrent }) => (
            <li key={step}>
              <button
                type="button"
                aria-current={isCurrent}
                onClick={() => run.go({ to: step })}
                {...pointsAt(span)}
              >
                <small>{number}</small>
                <code>{text}</code>
                <code class="effect">{effect}</code>
              </button>
            </li>
          ))}
        </ol>
      </Panel>
      <div class="run-values">
        {result.inputs && <Inputs run={run} view={result.inputs} />}
        {view.frames.map(({ name, bindings }, depth) => (
          <Panel key={`${depth} ${name}`} title={`Values: ${name}`}>
            <ul>
              {bindings.map(({ name, value, isNew }, index) => (
                <li key={`${index} ${value}`} class={`row ${isNew ? "changed" : ""}`}>
                  <code>
                    <b>{name}</b> <span class="muted">=</span> {value}
                  </code>
                </li>
              ))}
            </ul>
          </Panel>
        ))}
      </div>
    </div>
  );
}
