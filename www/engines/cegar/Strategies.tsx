import { useEffect, useState } from "preact/hooks";
import type { StrategyRow, StrategyTable } from "../../generated/types.ts";
import { SELECTIONS } from "../../options/names.ts";
import type { Run } from "../../run/run.ts";
import { inspect } from "./Race.tsx";
import { DomainSelect, domain } from "./settings.tsx";

export function Strategies({ run }: { run: Run }) {
  const [table, setTable] = useState<StrategyTable | null>(null);
  const [chosen, request, isCurrent] = [domain.value, run.request.value, run.isCurrent.value];
  useEffect(() => {
    let isWanted = isCurrent;
    setTable(null);
    (async () => {
      while (isWanted) {
        const longer = await run.inspect("cegar", { strategies: chosen });
        if (isWanted && longer) setTable(longer);
        isWanted &&= longer?.oracles === null;
      }
    })();
    return () => {
      isWanted = false;
    };
  }, [run, chosen, request, isCurrent]);

  const rows = table?.rows ?? [];
  const most = Math.max(2, ...rows.map(({ states }) => states));
  return (
    <>
      <div class="toolbar">
        <span class="muted">Each strategy gets the same small budget.</span>
        <span class="spacer" />
        <DomainSelect />
      </div>
      <table class="strategies" aria-busy={!table?.oracles}>
        <thead>
          <tr>
            {["Strategy", "Verdict", "Refinements", "States"].map((title) => (
              <th key={title} scope="col" class="eyebrow">
                {title}
              </th>
            ))}
            <th scope="col" class="eyebrow">
              Logarithmic scale
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <Row key={row.select} name={SELECTIONS[row.select]} row={row} most={most} />
          ))}
        </tbody>
        <tfoot>
          {table?.oracles?.map((row, index) => {
            const name = `Oracle, ${index ? "worst" : "best"}`;
            return <Row key={name} name={name} row={row} most={most} />;
          })}
        </tfoot>
      </table>
      <p class="empty">
        {table?.oracles
          ? "An oracle knows beforehand which way of selecting a prefix does best, or worst, on this program."
          : "Running…"}
      </p>
    </>
  );
}

function Row({ name, row, most }: { name: string; row: StrategyRow; most: number }) {
  const { select, verdict, reason, refinements, states } = row;
  return (
    <tr>
      <th scope="row">
        <button
          type="button"
          class="text-button"
          title={`Inspect the run with: ${SELECTIONS[select]}`}
          onClick={() => inspect(select)}
        >
          {name}
        </button>
      </th>
      <td>
        <span class={`badge ${verdict}`} title={reason ?? undefined}>
          {verdict === "unknown" && !reason ? "over budget" : verdict}
        </span>
      </td>
      <td class="number">{refinements}</td>
      <td class="number">{states.toLocaleString("en")}</td>
      <td class="bar">
        <div class={verdict} style={{ width: `${(100 * Math.log(states)) / Math.log(most)}%` }} />
      </td>
    </tr>
  );
}
