import type { Playback } from "./playback.ts";

/** Presentation remotes send the page keys. */
const ACTIONS = {
  ArrowRight: "forward",
  PageDown: "forward",
  ArrowLeft: "back",
  PageUp: "back",
  ArrowDown: "into",
  ArrowUp: "out",
  Home: "first",
  End: "last",
  "]": "nextLandmark",
  "[": "previousLandmark",
  " ": "toggle",
} as const;

/** Elements that have their own use for these keys. */
const KEEPS_KEYS = "input, select, textarea, dialog, [contenteditable], [role=tab], hr";

export function handleKey(playback: Playback, event: KeyboardEvent): void {
  const action = ACTIONS[event.key as keyof typeof ACTIONS];
  const target = event.target as Element;
  if (!action || event.defaultPrevented || event.metaKey || event.ctrlKey !== event.altKey) return;
  if (target.closest(KEEPS_KEYS) || (action === "toggle" && target.closest("button, summary")))
    return;
  // A region that has the focus and something to scroll keeps its vertical keys.
  const region = target.closest(".scrolls");
  if (region && region.scrollHeight > region.clientHeight && !/Left|Right|[[\]]/.test(event.key))
    return;
  event.preventDefault();
  if (action !== "toggle") playback.pause();
  playback[action]();
}
