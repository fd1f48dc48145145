import { Lock } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { editors } from "../editor/annotations.ts";
import { encodeLink } from "../run/wasm.ts";
import { addressOf } from "../state/session.ts";
import { programs, request } from "../state/workspace.ts";
import { CopyField } from "../ui/CopyField.tsx";

export function ShareExercise({ onClose }: { onClose(): void }) {
  const hasRegions = programs.value.some(({ text }) => text.includes("// begin fixed"));
  const address = useMemo(() => {
    const task = { request: request.value, step: null, view: {} };
    return addressOf({ ...task, view: { exercise: encodeLink(task) } });
  }, [request.value]);
  const fix = () => {
    fixSelectedLines();
    onClose();
  };
  return (
    <>
      <p>To set it as an exercise, first fix the lines that students may not change.</p>
      <div class="toolbar">
        <button type="button" class="button" onClick={fix}>
          <Lock /> Fix the selected lines
        </button>
      </div>
      {hasRegions && <CopyField label="Exercise link" text={address} onCopied={onClose} />}
    </>
  );
}

/** With no selection, it fixes the line that the cursor is on. */
function fixSelectedLines(): void {
  const all = [...editors.values()];
  const editor = all.find(({ state }) => !state.selection.main.empty) ?? all[0];
  if (!editor) return;
  const { doc, selection } = editor.state;
  const { from, to } = selection.main;
  const changes = [
    { from: doc.lineAt(from).from, insert: "// begin fixed\n" },
    { from: doc.lineAt(Math.max(from, to - 1)).to, insert: "\n// end fixed" },
  ];
  editor.dispatch({ changes, userEvent: "input" });
}
