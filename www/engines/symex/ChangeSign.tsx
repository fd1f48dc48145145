import type { Change } from "../../generated/types.ts";

const SIGNS = { added: "+", changed: "~", removed: "−" };

/** Says in a symbol what a row's colour says. */
export function ChangeSign({ change }: { change: Change }) {
  if (change === "kept") return null;
  return (
    <span class="change-sign" role="img" aria-label={change} title={change}>
      {SIGNS[change]}
    </span>
  );
}
