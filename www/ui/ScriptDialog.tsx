import { Copy, Download } from "lucide-preact";
import { download } from "../state/files.ts";
import { copy } from "./clipboard.ts";
import { Dialog } from "./Dialog.tsx";

export function ScriptDialog({ script, onClose }: { script: string; onClose(): void }) {
  return (
    <Dialog title="The question in SMT-LIB" class="script" onClose={onClose}>
      <div class="toolbar">
        <button type="button" class="button" onClick={() => copy(script, "The script")}>
          <Copy /> Copy
        </button>
        <button type="button" class="button" onClick={() => download("question.smt2", script)}>
          <Download /> Save
        </button>
      </div>
      <pre>{script}</pre>
    </Dialog>
  );
}
