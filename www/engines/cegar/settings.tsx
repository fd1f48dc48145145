// What the race and the table are set to. It is part of the link.

import { computed } from "@preact/signals";
import type { Domain, Selection } from "../../generated/types.ts";
import { DOMAINS, SELECTIONS } from "../../options/names.ts";
import { options, setView, view } from "../../state/workspace.ts";
import { Select } from "../../ui/controls.tsx";

/** Under `auto` other searches could end a run, which would say nothing about its strategy. */
const COMPARABLE = { value: DOMAINS.value, predicate: DOMAINS.predicate };

export const domain = computed<Exclude<Domain, "auto">>(() =>
  (view.value.domain ?? options.value.domain) === "predicate" ? "predicate" : "value",
);

export function DomainSelect() {
  return (
    <Select
      label="Domain"
      value={domain.value}
      choices={COMPARABLE}
      onChange={(chosen) => setView("domain", chosen)}
    />
  );
}

export function contestant(lane: "left" | "right"): Selection {
  const named = view.value[lane] ?? "";
  if (Object.hasOwn(SELECTIONS, named)) return named as Selection;
  return lane === "left" ? "domain-best" : "domain-worst";
}
