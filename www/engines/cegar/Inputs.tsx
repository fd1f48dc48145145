import { pointsAt } from "../../editor/annotations.ts";
import type { InputsView } from "../../generated/types.ts";
import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { download } from "../../state/files.ts";
import { Panel } from "../../ui/controls.tsx";
import { Prose } from "../../ui/Prose.tsx";
import "./inputs.css";

/** The inputs of a failing run, and how to give them to the compiled program. */
export function Inputs({ run, view }: { run: Run; view: InputsView }) {
  const harness = useInspection(run, "cegar", "harness");
  const { inputs, count, typing } = view;
  const save = harness && (
    <button type="button" class="text-button" onClick={() => download(harness.name, harness.text)}>
      Save a harness
    </button>
  );
  return (
    <Panel title="Inputs, in order" tools={save} class="run-inputs">
      {count === 0 && !typing && <p class="empty">None.</p>}
      <ul>
        {inputs.map(({ text, span, line }, index) => (
          <li key={`${index} ${text}`} {...(span && pointsAt(span))}>
            <code>{text}</code>
            {line && <small class="muted">line {line}</small>}
          </li>
        ))}
      </ul>
      {count > inputs.length && <p class="muted">And {count - inputs.length} more.</p>}
      {typing && (
        <p>
          <Prose text={typing} />
        </p>
      )}
      {harness && (
        <details>
          <summary>Run it with GCC</summary>
          <p>Save the harness beside your program. This command then runs into the error:</p>
          <code class="command">{harness.command}</code>
          {harness.caveats.map((caveat) => (
            <p key={caveat} class="muted">
              {caveat}
            </p>
          ))}
        </details>
      )}
    </Panel>
  );
}
