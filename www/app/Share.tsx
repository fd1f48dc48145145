import { Copy } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { ShareExercise } from "../course/ShareExercise.tsx";
import { addressOf } from "../state/session.ts";
import { link } from "../state/workspace.ts";
import { copy } from "../ui/clipboard.ts";
import { Dialog } from "../ui/Dialog.tsx";

/** Many mail and chat programs cut longer links. */
const LONG_LINK = 8000;

export function Share({ onClose }: { onClose(): void }) {
  const shared = link.value;
  const [address, embedCode] = useMemo(() => {
    const frame = document.createElement("iframe");
    frame.src = addressOf({ ...shared, view: { ...shared.view, embed: "" } });
    Object.assign(frame, { title: "Heaplight", width: "100%", height: "560" });
    frame.style.border = "0";
    return [addressOf(shared), frame.outerHTML];
  }, [shared]);
  const copyAndClose = (text: string, what: string) => {
    copy(text, what).then((isCopied) => isCopied && onClose());
  };
  return (
    <Dialog title="Share" class="share" onClose={onClose}>
      <p>
        The link holds the program, its options and this step. Nothing is uploaded.
        {address.length > LONG_LINK && " It is long, so mail and chat programs may cut it."}
      </p>
      <div class="toolbar">
        <Selectable label="Link" text={address} />
        <button
          type="button"
          class="button primary"
          autofocus
          onClick={() => copyAndClose(address, "The link")}
        >
          <Copy /> Copy link
        </button>
      </div>
      <p>To put a compact, live view into slides or a course page, paste this HTML there.</p>
      <div class="toolbar">
        <Selectable label="Embed code" text={embedCode} />
        <button
          type="button"
          class="button"
          onClick={() => copyAndClose(embedCode, "The embed code")}
        >
          <Copy /> Copy embed code
        </button>
      </div>
      <ShareExercise onClose={onClose} />
    </Dialog>
  );
}

function Selectable({ label, text }: { label: string; text: string }) {
  return (
    <input
      type="text"
      readOnly
      aria-label={label}
      value={text}
      onFocus={(event) => event.currentTarget.select()}
    />
  );
}
