import { pane, view } from "../state/workspace.ts";

const TITLES = { lesson: "Lesson", source: "Program", proof: "Proof" };

/** A phone shows one pane at a time. On wider screens this is hidden. */
export function PaneSwitch() {
  const hasLesson = view.value.lesson !== undefined;
  const panes = hasLesson
    ? (["lesson", "source", "proof"] as const)
    : (["source", "proof"] as const);
  return (
    <nav class="pane-switch" aria-label="Panes">
      {panes.map((name) => (
        <button
          key={name}
          type="button"
          aria-current={name === pane.value}
          onClick={() => {
            pane.value = name;
          }}
        >
          {name === "lesson" && view.value.lesson === "sheet" ? "Sheet" : TITLES[name]}
        </button>
      ))}
    </nav>
  );
}
