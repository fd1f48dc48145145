import { Copy } from "lucide-preact";
import { copy } from "./clipboard.ts";

interface Props {
  /** As in "Link". */
  label: string;
  text: string;
  isPrimary?: boolean;
  onCopied?(): void;
}

/** A text to copy. It is shown too, for browsers that allow no copying. */
export function CopyField({ label, text, isPrimary, onCopied }: Props) {
  const name = label.toLowerCase();
  const copyText = async () => {
    if (await copy(text, `The ${name}`)) onCopied?.();
  };
  return (
    <div class="toolbar copy-field">
      <input
        type="text"
        readOnly
        aria-label={label}
        value={text}
        onFocus={(event) => event.currentTarget.select()}
      />
      <button
        type="button"
        class={`button ${isPrimary ? "primary" : ""}`}
        autofocus={isPrimary}
        onClick={copyText}
      >
        <Copy /> Copy {name}
      </button>
    </div>
  );
}
