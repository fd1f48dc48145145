import { FilePlus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { deleteDraft, type ListedDraft, listDrafts } from "../state/drafts.ts";
import { open } from "../state/session.ts";
import { requestFor } from "../state/workspace.ts";
import { IconButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Prose } from "../ui/Prose.tsx";
import { examples, linkTo } from "./examples.ts";
import "./gallery.css";

const BLANKS = {
  Viper: ["untitled.vpr"],
  Chalice: ["untitled.chalice"],
  C: ["untitled.c"],
  "Two C programs": ["old.c", "new.c"],
};

function openBlank(names: string[]): void {
  open({ request: requestFor(names.map((name) => ({ name, text: "" }))), step: null, view: {} });
}

/** The first lines that are code, on one line. */
function previewOf({ link }: ListedDraft): string {
  const lines = link.request.programs.at(-1)?.text.split("\n", 40) ?? [];
  return lines
    .filter((line) => !/^\s*(\/\/|#|field |$)/.test(line))
    .join(" ")
    .slice(0, 160);
}

export function Gallery({ onClose }: { onClose(): void }) {
  const groups = [...new Set(examples.map((example) => example.group))];
  const thenClose = (action: () => void) => () => {
    action();
    onClose();
  };
  return (
    <Dialog title="Examples" class="gallery" onClose={onClose}>
      <div class="toolbar">
        <span class="muted">Start from nothing:</span>
        {Object.entries(BLANKS).map(([label, names]) => (
          <button
            key={label}
            type="button"
            class="button"
            onClick={thenClose(() => openBlank(names))}
          >
            <FilePlus /> {label}
          </button>
        ))}
      </div>
      <Drafts onOpen={({ link, key }) => thenClose(() => open(link, { key }))()} />
      {groups.map((group) => (
        <section key={group}>
          <h3 class="eyebrow">{group}</h3>
          <div class="gallery-cards">
            {examples
              .filter((example) => example.group === group)
              .map((example) => (
                <button
                  key={example.title}
                  type="button"
                  class="gallery-card"
                  onClick={thenClose(() => open(linkTo(example)))}
                >
                  <strong>{example.title}</strong>
                  {example.expected === "failed" && <span class="badge failed">fails</span>}
                  <span class="gallery-summary">
                    <Prose text={example.summary} />
                  </span>
                </button>
              ))}
          </div>
        </section>
      ))}
    </Dialog>
  );
}

function Drafts({ onOpen }: { onOpen(draft: ListedDraft): void }) {
  const [drafts, setDrafts] = useState(listDrafts);
  if (drafts.length === 0) return null;
  const remove = (draft: ListedDraft) => {
    if (!confirm("Delete this draft for good?")) return;
    deleteDraft(draft);
    setDrafts(listDrafts());
  };
  return (
    <section>
      <h3 class="eyebrow">Your drafts</h3>
      <ul class="gallery-drafts">
        {drafts.map((draft) => {
          const names = draft.link.request.programs.map(({ name }) => name).join(", ");
          const time = draft.savedAt.toLocaleString([], {
            dateStyle: "medium",
            timeStyle: "short",
          });
          return (
            <li key={draft.key}>
              <button type="button" class="button quiet" onClick={() => onOpen(draft)}>
                <code>{names}</code> <span class="muted">{time}</span>
                <code class="draft-preview">{previewOf(draft)}</code>
              </button>
              <IconButton icon={Trash2} label={`Delete ${names}`} onClick={() => remove(draft)} />
            </li>
          );
        })}
      </ul>
    </section>
  );
}
