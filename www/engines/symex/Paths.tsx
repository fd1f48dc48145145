import { useMemo } from "preact/hooks";
import type { PathEnd, PathView } from "../../generated/types.ts";
import { useInspection } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Narration } from "../../ui/Narration.tsx";
import { Prose } from "../../ui/Prose.tsx";
import { useStep } from "./step.ts";

const ENDS: Record<PathEnd, string | null> = {
  branches: null,
  verified: "✓ verified",
  failed: "✕ failed",
  pruned: "⊘ pruned",
  unfinished: "… unfinished",
};

/** In a larger tree, only the branches along the current path are open. */
const MOST_OPEN = 300;

interface Branch extends PathView {
  children: Branch[];
}

function grow(paths: PathView[]): { roots: Branch[]; all: Branch[] } {
  const all: Branch[] = paths.map((path) => ({ ...path, children: [] }));
  for (const branch of all) all[branch.parent ?? -1]?.children.push(branch);
  return { roots: all.filter((branch) => branch.parent === null), all };
}

export function Paths({ run }: { run: Run }) {
  const paths = useInspection(run, "symex", "paths");
  const { roots, all } = useMemo(() => grow(paths ?? []), [paths]);
  const current = useStep(run);
  if (!current) return null;
  const { id, step } = current;

  const here = all.findLast(({ first, last }) => first <= id && id <= last);
  const trail = new Set<Branch>();
  for (let branch = here; branch; branch = all[branch.parent ?? -1]) trail.add(branch);

  const draw = (branches: Branch[]) => (
    <ul>
      {branches.map((branch) => (
        <li key={branch.first} class={trail.has(branch) ? "on-trail" : undefined}>
          <button
            type="button"
            class={`path ${branch.end === "pruned" ? "pruned" : ""}`}
            aria-current={branch === here ? "step" : undefined}
            onClick={() => run.go({ to: branch.end === "failed" ? branch.last : branch.first })}
          >
            <code>{branch.label}</code>
            {ENDS[branch.end] && <span class={`badge ${branch.end}`}>{ENDS[branch.end]}</span>}
            {branch.reason && (
              <small>
                <Prose text={branch.reason} />
              </small>
            )}
          </button>
          {branch.children.length > 0 &&
            (all.length <= MOST_OPEN || trail.has(branch)) &&
            draw(branch.children)}
        </li>
      ))}
    </ul>
  );
  return (
    <>
      <Narration context={step.member} span={step.span} sentence={step.sentence} />
      <div class="paths">{draw(roots)}</div>
    </>
  );
}
