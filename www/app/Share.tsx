import { useMemo } from "preact/hooks";
import { ShareExercise } from "../course/ShareExercise.tsx";
import { addressOf } from "../state/session.ts";
import { link } from "../state/workspace.ts";
import { CopyField } from "../ui/CopyField.tsx";
import { Dialog } from "../ui/Dialog.tsx";

/** Many mail and chat programs cut longer links. */
const LONG_LINK = 8000;

export function Share({ onClose }: { onClose(): void }) {
  const shared = link.value;
  const [address, embedCode] = useMemo(() => {
    const frame = document.createElement("iframe");
    // A frame has no room for a lesson beside the program.
    const { lesson, sheet, ...view } = shared.view;
    frame.src = addressOf({ ...shared, view: { ...view, embed: "" } });
    Object.assign(frame, { title: "Heaplight", width: "100%", height: "560" });
    frame.style.border = "0";
    return [addressOf(shared), frame.outerHTML];
  }, [shared]);
  return (
    <Dialog title="Share" class="share" onClose={onClose}>
      <p>
        The link holds the program, its options and this step. Nothing is uploaded.
        {address.length > LONG_LINK && " It is long, so mail and chat programs may cut it."}
      </p>
      <CopyField label="Link" text={address} isPrimary onCopied={onClose} />
      <p>To put a compact, live view into slides or a course page, paste this HTML there.</p>
      <CopyField label="Embed code" text={embedCode} onCopied={onClose} />
      <ShareExercise onClose={onClose} />
    </Dialog>
  );
}
