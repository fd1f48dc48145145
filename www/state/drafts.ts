// Each edited document is a draft of its own, stored as "TIME FRAGMENT" under "draft.ID".

import type { Link } from "../generated/types.ts";
import { decodeLink } from "../run/wasm.ts";
import { keysStartingWith, readItem, writeItem } from "./storage.ts";

export interface Draft {
  key: string;
  /** The item as this tab last read or wrote it. */
  stored: string;
}

export interface ListedDraft extends Draft {
  savedAt: Date;
  link: Link;
}

/** The latest first. */
export function listDrafts(): ListedDraft[] {
  const drafts = keysStartingWith("draft.").flatMap((key) => {
    const stored = readItem(key) ?? "";
    const [time, fragment = ""] = stored.split(" ");
    try {
      return { key, stored, savedAt: new Date(Number(time)), link: decodeLink(fragment) };
    } catch {
      // It may be a later version's, so it stays in storage.
      return [];
    }
  });
  return drafts.sort((one, other) => other.savedAt.getTime() - one.savedAt.getTime());
}

/** If another tab has changed the draft meanwhile, both texts are kept. Null if storage refuses. */
export function saveDraft(previous: Draft | null, fragment: string): Draft | null {
  const isOurs = previous && readItem(previous.key) === previous.stored;
  const key = isOurs ? previous.key : `draft.${crypto.getRandomValues(new BigUint64Array(1))}`;
  const stored = `${Date.now()} ${fragment}`;
  return writeItem(key, stored) ? { key, stored } : null;
}

export function deleteDraft(draft: Draft): void {
  writeItem(draft.key, null);
}
