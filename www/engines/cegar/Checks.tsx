import { Check, CircleHelp, Minus, X } from "lucide-preact";
import { pointsAt } from "../../editor/annotations.ts";
import type { CCheck, CheckView } from "../../generated/types.ts";
import { CHECKS, SEARCHES } from "../../options/names.ts";
import { engine, options, setOptions } from "../../state/workspace.ts";
import { Prose } from "../../ui/Prose.tsx";
import "./checks.css";

const ICONS = { verified: Check, failed: X, unknown: CircleHelp, rejected: CircleHelp };

/** The verdict on each check of a C program, with a switch for each. */
export function Checks({ checks }: { checks: CheckView[] }) {
  const unchecked = engine.value === "cegar" ? options.value.unchecked : [];
  const asked = checks.filter(({ check }) => !unchecked.includes(check));
  // The verdict above says all there is to say about a lone check of the assertions.
  if (unchecked.length === 0 && asked.every(({ check }) => check === "assertions")) return null;
  return (
    <ul class="checks" aria-label="Checks">
      {asked.map(({ check, verdict, sentence, by, span }) => {
        const Icon = ICONS[verdict];
        return (
          <li key={check} class={verdict} {...(span && pointsAt(span))}>
            <Icon />
            <span title={by && `Decided by ${SEARCHES[by]}`}>
              <Prose text={sentence} />
            </span>
            {check === "overflow" && verdict !== "verified" && (
              <button type="button" class="text-button" onClick={() => ask(check, false)}>
                Assume that integers are unbounded
              </button>
            )}
            <Switch check={check} isOn />
          </li>
        );
      })}
      {unchecked.map((check) => (
        <li key={check} class="unchecked">
          <Minus />
          <span>
            {check === "overflow"
              ? "Integers count as unbounded: runs that overflow are left out."
              : `Not asked: ${CHECKS[check]}.`}
          </span>
          <Switch check={check} isOn={false} />
        </li>
      ))}
    </ul>
  );
}

function Switch({ check, isOn }: { check: CCheck; isOn: boolean }) {
  return (
    <button
      type="button"
      role="switch"
      class="check-switch"
      aria-checked={isOn}
      aria-label={`Check ${CHECKS[check]}`}
      title={`${isOn ? "Do not check" : "Check"} ${CHECKS[check]}`}
      onClick={() => ask(check, !isOn)}
    />
  );
}

function ask(check: CCheck, isAsked: boolean): void {
  const others = options.value.unchecked.filter((other) => other !== check);
  setOptions({ unchecked: isAsked ? others : [...others, check] });
}
