import { useEffect, useState } from "preact/hooks";
import type { EquivDeterminism, EquivOutputs } from "../../generated/types.ts";
import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { programs, setView, view } from "../../state/workspace.ts";
import { Panel } from "../../ui/controls.tsx";
import { Prose } from "../../ui/Prose.tsx";
import { Bindings } from "./Bindings.tsx";

/** The typed input is part of the link, with a key for each field. */
const keyOf = (name: string) => `input.${name}`;

/** All outputs of both versions for an input that the user types. */
export function Outputs({ run }: { run: Run }) {
  const overview = useInspection(run, "equiv", "overview");
  const fields = overview?.input.map(({ name, value }) => ({
    name,
    value: view.value[keyOf(name)] ?? value,
  }));
  const outputs = useInspection(
    run,
    "equiv",
    fields ? { outputs: fields.map(({ value }) => value) } : null,
  );
  if (!fields) return null;
  return (
    <div class="equiv">
      <Panel title="Input">
        {fields.length === 0 && <p class="empty">The programs take no input.</p>}
        <div class="inputs">
          {fields.map(({ name, value }, index) => (
            <label key={index}>
              <code>{name}</code>
              <input
                type="text"
                spellcheck={false}
                placeholder="initial"
                size={Math.max(6, value.length + 1)}
                value={value}
                onInput={(event) => setView(keyOf(name), event.currentTarget.value)}
              />
            </label>
          ))}
        </div>
      </Panel>
      {outputs && <Sets outputs={outputs} hasThreads={overview?.hasThreads ?? false} />}
      <Determinism run={run} />
    </div>
  );
}

function Sets({ outputs, hasThreads }: { outputs: EquivOutputs; hasThreads: boolean }) {
  const { rows, notes } = outputs;
  return (
    <Panel title={hasThreads ? "Outputs under all schedules" : "Outputs"}>
      {rows.length > 0 && (
        <table class="outputs">
          <thead>
            <tr>
              <th scope="col">output</th>
              <th scope="col">old</th>
              <th scope="col">new</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index} class={row.old && row.new ? "" : "lone"}>
                <td>
                  <Bindings values={row.values} empty="ends, with no outputs" />
                </td>
                <td>{row.old ? "yes" : "no"}</td>
                <td>{row.new ? "yes" : "no"}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <div aria-live="polite">
        {notes.map((note) => (
          <p key={note} class="note">
            <Prose text={note} />
          </p>
        ))}
      </div>
    </Panel>
  );
}

function Determinism({ run }: { run: Run }) {
  const [answer, setAnswer] = useState<EquivDeterminism>();
  useEffect(() => setAnswer(undefined), [programs.value]);
  const check = async (side: number) => {
    const found = await run.inspect("equiv", { determinism: side });
    setAnswer(found ?? undefined);
    for (const { name, value } of found?.input ?? []) setView(keyOf(name), value);
  };
  return (
    <Panel title="Determinism" tools={<span>Can one input give two outputs?</span>}>
      <div class="inputs">
        {["old", "new"].map((version, side) => (
          <button key={version} type="button" class="button" onClick={() => check(side)}>
            Check the {version} version
          </button>
        ))}
      </div>
      <p class="note" aria-live="polite">
        {answer && <Prose text={answer.message} />}
      </p>
    </Panel>
  );
}
