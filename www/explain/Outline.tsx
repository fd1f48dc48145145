import { Download } from "lucide-preact";
import { useInspection } from "../run/hooks.ts";
import type { Run } from "../run/run.ts";
import { download } from "../state/files.ts";
import { Panel } from "../ui/controls.tsx";

/** The current member, with the state as a formula between its lines. */
export function Outline({ run }: { run: Run }) {
  const place = run.place.value;
  const outline = useInspection(run, "symex", place && { outline: place.id });
  if (!outline) return null;
  const { member, lines, text, latex } = outline;
  const tools = (
    <span class="toolbar">
      <button type="button" class="button" onClick={() => download(`${member}.txt`, text)}>
        <Download /> Text
      </button>
      <button type="button" class="button" onClick={() => download(`${member}.tex`, latex)}>
        <Download /> LaTeX
      </button>
    </span>
  );
  return (
    <Panel title="Proof outline" tools={tools}>
      <ol class="outline">
        {lines.map(({ indentation, text, step }, index) => (
          <li key={index} style={{ paddingLeft: `${indentation}ch` }}>
            {step === null ? (
              text
            ) : (
              <button
                type="button"
                aria-current={step === place?.id ? "step" : undefined}
                onClick={() => run.go({ to: step })}
              >
                {`${lines[index - 1]?.step === null ? "" : "∨ "}{ ${text} }`}
              </button>
            )}
          </li>
        ))}
      </ol>
    </Panel>
  );
}
