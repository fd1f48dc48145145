// Each edited document is a draft of its own, stored as "TIME FRAGMENT" under "draft.ID".

import type { Link } from "../generated/types.ts";
import { decodeLink, encodeLink } from "../run/wasm.ts";
import { keysStartingWith, readItem, writeItem } from "./storage.ts";

export interface Draft {
  key: string;
}

export interface ListedDraft extends Draft {
  savedAt: Date;
  link: Link;
}

export function readDraft(key: string): ListedDraft | undefined {
  const [time, fragment = ""] = (readItem(key) ?? "").split(" ");
  try {
    return { key, savedAt: new Date(Number(time)), link: decodeLink(fragment) };
  } catch {
    // It may be a later version's, so it stays in storage.
    return undefined;
  }
}

/** The latest first. */
export function listDrafts(): ListedDraft[] {
  const drafts = keysStartingWith("draft.").flatMap((key) => readDraft(key) ?? []);
  return drafts.sort((one, other) => other.savedAt.getTime() - one.savedAt.getTime());
}

/** Tells whether storage took it. */
export function writeDraft(key: string, link: Link): boolean {
  return writeItem(key, `${Date.now()} ${encodeLink(link)}`);
}

/**
 * An item is never written twice, so two tabs that save one draft at once both keep their text.
 * Null if storage refuses.
 */
export function saveDraft(previous: Draft | null, link: Link): Draft | null {
  const key = `draft.${crypto.getRandomValues(new BigUint64Array(1))}`;
  if (!writeDraft(key, link)) return null;
  if (previous) deleteDraft(previous);
  return { key };
}

export function deleteDraft(draft: Draft): void {
  writeItem(draft.key, null);
}
