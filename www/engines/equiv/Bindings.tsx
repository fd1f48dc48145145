import type { EquivBinding } from "../../generated/types.ts";

export function Bindings({ values, empty }: { values: EquivBinding[]; empty: string }) {
  if (values.length === 0) return <span class="muted">{empty}</span>;
  return (
    <span class="bindings">
      {values.map(({ name, value }, index) => (
        <code key={index}>
          {name} <span class="muted">=</span> <b>{value}</b>
        </code>
      ))}
    </span>
  );
}
