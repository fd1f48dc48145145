import type { ComponentChildren } from "preact";
import { lineOf } from "../editor/source.ts";
import type { Span } from "../generated/types.ts";
import { Prose } from "./Prose.tsx";

interface Props {
  /** What the step belongs to, such as a member. */
  context: string;
  span: Span;
  sentence: string;
  failure?: string | null;
  children?: ComponentChildren;
}

/** The sentence about the current step, at the top of a view. */
export function Narration({ context, span, sentence, failure, children }: Props) {
  const line = lineOf(span);
  return (
    <div class={`narration ${failure ? "failed" : ""}`}>
      <div class="narration-place">
        <code>{context}</code>
        {line && ` · line ${line}`}
        {children}
      </div>
      <p aria-live="polite">
        <Prose text={sentence} />
      </p>
      {failure && failure !== sentence && (
        <p class="narration-failure">
          ✕ <Prose text={failure} />
        </p>
      )}
    </div>
  );
}
