import { useEffect, useState } from "preact/hooks";
import type { Outcome, Request, Techniques as Switches } from "../../generated/types.ts";
import { TECHNIQUES } from "../../options/names.ts";
import { useRun } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { request, setOptions } from "../../state/workspace.ts";
import { Checkbox } from "../../ui/controls.tsx";
import "./techniques.css";

type Name = keyof Switches;

interface Trial {
  outcome: Outcome;
  milliseconds: number;
}

/** The run as the switches stand, and one run for each switch when it is flipped. */
type Trials = Partial<Record<Name | "asSet", Trial>>;

const NAMES = Object.keys(TECHNIQUES) as Name[];
const TYPING_PAUSE = 300;
/** Without conditional chunks, twenty conditions make a million paths. */
const LONGEST_TRIAL = 5000;

export function Techniques() {
  const { techniques } = request.value.options;
  const trials = useTrials(request.value);
  return (
    <>
      <p class="empty">
        The program is run with and without each technique, while the others stay as they are set. A
        switch may lose a proof, but never gains a false one.
      </p>
      <table class="techniques">
        <thead>
          <tr>
            <th scope="col">Technique</th>
            <td />
            <th scope="col">Result</th>
            <th scope="col">Paths</th>
            <th scope="col">Queries</th>
            <th scope="col">To Z3</th>
            <th scope="col">Time</th>
          </tr>
        </thead>
        {NAMES.map((name) => (
          <tbody key={name}>
            {[true, false].map((isOn) => (
              <tr key={isOn} class={isOn === techniques[name] ? "as-set" : ""}>
                {isOn && (
                  <th scope="rowgroup" rowSpan={2}>
                    <Checkbox
                      label={TECHNIQUES[name][0]}
                      hint={TECHNIQUES[name][1]}
                      checked={techniques[name]}
                      onChange={(checked) =>
                        setOptions({ techniques: { ...techniques, [name]: checked } })
                      }
                    />
                  </th>
                )}
                <th scope="row">{isOn ? "with" : "without"}</th>
                <Figures trial={trials[isOn === techniques[name] ? "asSet" : name]} />
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </>
  );
}

function Figures({ trial }: { trial: Trial | undefined }) {
  if (!trial) {
    return (
      <td colSpan={5} class="muted">
        …
      </td>
    );
  }
  const { verdict, reason, members, statistics } = trial.outcome;
  const failed = members.filter((member) => member.verdict === "failed").map(({ name }) => name);
  return (
    <>
      <td>
        <span class={`badge ${verdict}`} title={reason ?? failed.join(", ")}>
          {verdict === "failed" ? `${failed.length} failed` : verdict}
        </span>
      </td>
      <td>{statistics.paths}</td>
      <td>{statistics.queries}</td>
      <td>{statistics.z3_queries}</td>
      <td>{Math.ceil(trial.milliseconds)} ms</td>
    </>
  );
}

function useTrials(base: Request): Trials {
  const run = useRun(null);
  const [trials, setTrials] = useState<Trials>({});
  useEffect(() => {
    let isStale = false;
    const runAll = async () => {
      // The first round loads Z3 and warms the worker up, so only the second one's times stay.
      for (const name of [...NAMES, "asSet", ...NAMES] as const) {
        const trial = await tryOut(run, name === "asSet" ? base : flipped(base, name));
        if (isStale || !trial) return;
        setTrials((earlier) => ({ ...earlier, [name]: trial }));
      }
    };
    setTrials({});
    const pause = setTimeout(runAll, TYPING_PAUSE);
    return () => {
      isStale = true;
      clearTimeout(pause);
    };
  }, [run, base]);
  return trials;
}

function flipped(base: Request, name: Name): Request {
  const techniques = { ...base.options.techniques, [name]: !base.options.techniques[name] };
  return { ...base, options: { ...base.options, techniques } };
}

async function tryOut(run: Run, trial: Request): Promise<Trial | null> {
  const limit = setTimeout(() => run.stop(), LONGEST_TRIAL);
  const status = await run.time(trial);
  clearTimeout(limit);
  return (
    status && { outcome: status.outcome, milliseconds: run.progress.peek()?.milliseconds ?? 0 }
  );
}
