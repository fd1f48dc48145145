import { Check, CircleHelp, LoaderCircle, RotateCw, Square, TriangleAlert, X } from "lucide-preact";
import { Remarks } from "../course/Remarks.tsx";
import { Checks } from "../engines/cegar/Checks.tsx";
import type { Status, Verdict } from "../generated/types.ts";
import { Assumptions } from "../options/Assumptions.tsx";
import { SEARCHES } from "../options/names.ts";
import { engine, mainRun, rerun } from "../state/workspace.ts";
import { Prose } from "../ui/Prose.tsx";
import { z3Progress } from "../z3/download.ts";
import { Diagnoses } from "./Diagnoses.tsx";
import { Problems } from "./Problems.tsx";
import "./result.css";

const ICONS = { verified: Check, failed: X, unknown: CircleHelp, rejected: TriangleAlert };

function headline(verdict: Verdict): string {
  if (verdict === "unknown") return "Unknown";
  if (verdict === "rejected") return "Not a valid program";
  const isProved = verdict === "verified";
  if (engine.value === "equiv") return isProved ? "Equivalent" : "Not equivalent";
  if (engine.value === "cegar") return isProved ? "Verified" : "An error is reachable";
  return isProved ? "Verified" : "Not verified";
}

function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function detail({ outcome, by }: Status, milliseconds: number): string {
  const { verdict, reason, members, statistics } = outcome;
  if (verdict === "rejected") return "";
  if (reason) return reason;
  const proved = members.filter((member) => member.verdict === "verified").length;
  const { queries, z3_queries, refinements, states } = statistics;
  const time =
    milliseconds < 1000 ? `${Math.ceil(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
  const parts = [
    by && `by ${SEARCHES[by]}`,
    members.length > 0 && `${proved} of ${members.length} proved`,
    engine.value === "cegar" && `${count(states, "state")}, ${count(refinements, "refinement")}`,
    queries > 0 && `${count(queries, "question")}, ${z3_queries} to Z3`,
    time,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** The main run's verdict and errors. */
export function Result() {
  const progress = mainRun.progress.value;
  const isFinished = mainRun.isFinished.value;
  // While a new run has no news, the old result stays for a moment, so that typing does not flicker.
  const shown = progress?.status.phase === "finished" ? progress : null;
  const verdict = shown?.status.outcome.verdict;
  const Icon = verdict && ICONS[verdict];
  return (
    <section class="result" aria-label="Result">
      <div class={`verdict ${verdict ?? ""}`} data-verdict={isFinished ? verdict : undefined}>
        {shown && verdict && Icon && (
          <div class="verdict-line">
            <span class="verdict-icon">
              <Icon />
            </span>
            <strong role="status">{headline(verdict)}</strong>
            <span class="verdict-detail">
              <Prose text={detail(shown.status, shown.milliseconds)} />
            </span>
            {verdict === "unknown" && (
              <button type="button" class="button" onClick={() => rerun()}>
                <RotateCw /> Run again
              </button>
            )}
          </div>
        )}
        {!isFinished && <Working isLate={Boolean(shown)} />}
      </div>
      {shown && <Checks checks={shown.status.checks} />}
      <Assumptions />
      <div class="findings">
        <Diagnoses />
        <Problems diagnostics={progress?.status.outcome.diagnostics ?? []} />
      </div>
      <Remarks />
    </section>
  );
}

function Working({ isLate }: { isLate: boolean }) {
  const progress = mainRun.isCurrent.value ? mainRun.progress.value : null;
  const needsZ3 = progress?.status.phase === "needsZ3";
  const activity = needsZ3 ? "Waiting for Z3…" : "Verifying…";
  return (
    <div class={`verdict-line working ${isLate ? "late" : ""}`}>
      <span class="verdict-icon">
        <LoaderCircle />
      </span>
      <strong>{mainRun.isStopping.value ? "Stopping…" : activity}</strong>
      <span class="verdict-detail">
        {needsZ3 ? (
          <progress aria-label="Z3's download" value={z3Progress.value ?? 1} />
        ) : (
          progress && detail(progress.status, progress.milliseconds)
        )}
      </span>
      <button type="button" class="button" onClick={() => mainRun.stop()}>
        <Square /> Stop
      </button>
    </div>
  );
}
