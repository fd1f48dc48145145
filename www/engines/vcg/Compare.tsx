import { useEffect } from "preact/hooks";
import type { Comparison, EngineCost } from "../../generated/types.ts";
import { useInspection, useRun } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Panel } from "../../ui/controls.tsx";
import type { Tab } from "../index.ts";
import "./compare.css";

export const compareTab: Tab = { id: "compare", title: "Compare engines", View: Compare };

type Figure = Exclude<keyof EngineCost, "verdict">;

const ENGINES = [
  { id: "symex", name: "Symbolic execution", short: "SE" },
  { id: "vcg", name: "VC generation", short: "VCG" },
] as const;

const FIGURES: { id: Figure; title: string; heading: string; unit?: string }[] = [
  { id: "ms", title: "Time", heading: "ms", unit: " ms" },
  { id: "z3Queries", title: "Queries to Z3", heading: "Queries" },
  { id: "ownAnswers", title: "Questions that never reached Z3", heading: "No Z3" },
  { id: "bytes", title: "Size of the queries", heading: "Bytes", unit: " B" },
  { id: "instantiations", title: "Quantifier instantiations", heading: "Instances" },
  { id: "conflicts", title: "Conflicts", heading: "Conflicts" },
];

function format(figure: number): string {
  return figure.toLocaleString("en", { maximumFractionDigits: figure < 10 ? 1 : 0 });
}

/** Measures on a worker of its own, once the main run no longer competes for the processor. */
function Compare({ run }: { run: Run }) {
  const measured = useRun(null);
  const request = run.isFinished.value ? run.request.value : null;
  const measure = () => {
    if (request) measured.start({ ...request, options: { ...request.options, compare: true } });
  };
  useEffect(measure, [request]);
  const comparison = useInspection(measured, "compare", "costs");
  const isDone = measured.isFinished.value;
  return (
    <div class="compare" aria-busy={!isDone}>
      <div class="compare-head">
        <p aria-live="polite">{isDone ? summarise(comparison) : "Running both engines…"}</p>
        <button
          type="button"
          class="button small"
          disabled={!request}
          onClick={isDone ? measure : () => measured.stop()}
        >
          {isDone ? "Measure again" : "Stop"}
        </button>
      </div>
      {comparison && <Chart comparison={comparison} />}
      {comparison && <Members comparison={comparison} />}
      <p class="empty">
        Each member gets a freshly reset Z3 with the same settings, and the counts are Z3's own.
        Times include the resets, and shrink once the browser has warmed up.
      </p>
    </div>
  );
}

function summarise(comparison: Comparison | null | undefined): string {
  if (comparison?.agree == null) return "The engines have not both reached a verdict.";
  if (!comparison.agree)
    return "The engines report different errors. Switch engines in the options to see each one's.";
  return comparison.vcg.verdict === "verified"
    ? "Both engines verify the program."
    : "Both engines report the same errors.";
}

function Chart({ comparison }: { comparison: Comparison }) {
  return (
    <Panel title="The whole program">
      <div class="compare-chart">
        {FIGURES.map(({ id, title, unit }) => {
          const most = Math.max(comparison.symex[id], comparison.vcg[id]) || 1;
          return (
            <figure key={id}>
              <figcaption>{title}</figcaption>
              {ENGINES.map((engine) => (
                <div key={engine.id} class={`compare-bar ${engine.id}`}>
                  <abbr title={engine.name}>{engine.short}</abbr>
                  <span style={{ "--share": comparison[engine.id][id] / most }} />
                  <b>
                    {format(comparison[engine.id][id])}
                    {unit}
                  </b>
                </div>
              ))}
            </figure>
          );
        })}
      </div>
    </Panel>
  );
}

function Members({ comparison }: { comparison: Comparison }) {
  return (
    <Panel title="By member">
      <table class="compare-table">
        <thead>
          <tr>
            <th scope="col">Member</th>
            <th scope="col">Engine</th>
            <th scope="col">Verdict</th>
            {FIGURES.map(({ id, title, heading }) => (
              <th key={id} scope="col" title={title}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        {comparison.members.map((member, index) => (
          <tbody key={index}>
            {ENGINES.map(({ id, name, short }) => (
              <tr key={id} class={id}>
                {id === "symex" && (
                  <th scope="rowgroup" rowSpan={2}>
                    <code>{member.name}</code>
                  </th>
                )}
                <td>
                  <abbr title={name}>{short}</abbr>
                </td>
                <td>
                  <span class={`badge ${member[id].verdict ?? ""}`}>
                    {member[id].verdict ?? "open"}
                  </span>
                </td>
                {FIGURES.map((figure) => (
                  <td key={figure.id}>{format(member[id][figure.id])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </Panel>
  );
}
