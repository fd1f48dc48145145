import { presentableDiff } from "@codemirror/merge";
import { effect } from "@preact/signals";
import { type Annotation, annotations } from "../../editor/annotations.ts";
import { spanOf } from "../../editor/offsets.ts";
import type { Program } from "../../generated/types.ts";
import { mainRun, programs } from "../../state/workspace.ts";

/** Beyond this, the difference of two unrelated files is marked coarsely. */
const SCAN_LIMIT = 2000;
const MOST_MARKS = 500;

/** From now on, marks where the two programs of a comparison differ. */
export function markDifferences(): void {
  const owner = {};
  effect(() => {
    // The editors take annotations only while the run is of their text.
    if (!mainRun.isCurrent.value) return;
    annotations.value = new Map(annotations.peek()).set(owner, differences(programs.value));
  });
}

function differences(both: Program[]): Annotation[] {
  const [old, current] = both;
  if (!old || !current) return [];
  const changes = presentableDiff(old.text, current.text, { scanLimit: SCAN_LIMIT });
  return changes.slice(0, MOST_MARKS).flatMap(({ fromA, toA, fromB, toB }) =>
    [
      { file: 0, from: fromA, to: toA, mark: "only-old" },
      { file: 1, from: fromB, to: toB, mark: "only-new" },
    ]
      .filter(({ from, to }) => from < to)
      .map(({ mark, ...range }) => ({ span: spanOf(both, range), mark })),
  );
}
