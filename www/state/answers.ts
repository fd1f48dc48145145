// A student keeps one answer for each exercise. It is a draft whose key comes from the exercise.

import { signal } from "@preact/signals";
import type { Link, Program, Request } from "../generated/types.ts";
import { decodeLink } from "../run/wasm.ts";
import { readDraft, saveDraft, writeDraft } from "./drafts.ts";
import { readItem, writeItem } from "./storage.ts";

export type Progress = "blank" | "started" | "solved";

/** Changes whenever an answer does, so that views of the progress follow. */
const revision = signal(0);

/** A lesson or a sheet names its exercises. Any other is known by its task. */
function keyOf(view: Link["view"]): string {
  return `draft.answer.${view.answer ?? view.exercise}`;
}

export function taskOf({ exercise }: Link["view"]): Request | undefined {
  try {
    return exercise === undefined ? undefined : decodeLink(exercise).request;
  } catch {
    return undefined;
  }
}

export function haveSameText(one: Program[], other: Program[]): boolean {
  return one.length === other.length && one.every(({ text }, index) => text === other[index]?.text);
}

export function savedAnswer(view: Link["view"]): Program[] | undefined {
  revision.value;
  return readDraft(keyOf(view))?.link.request.programs;
}

/** A link to a blank task leads to the answer that the student has begun. */
export function withSavedAnswer(link: Link): Link {
  const task = taskOf(link.view);
  const programs =
    task && haveSameText(task.programs, link.request.programs) && savedAnswer(link.view);
  return programs ? { ...link, request: { ...link.request, programs }, step: null } : link;
}

/**
 * `known` is the text that the edit started from. If the saved answer is another, as after opening a
 * friend's link, it lives on as a plain draft. Tells whether storage took everything.
 */
export function saveAnswer(link: Link, known: Program[]): boolean {
  const saved = savedAnswer(link.view);
  if (saved && !haveSameText(saved, known) && !setAnswerAside(link.view)) return false;
  markSolved(link.view, false);
  return writeDraft(keyOf(link.view), link);
}

/** Makes the saved answer a plain draft, so that the exercise is blank again. */
export function setAnswerAside(view: Link["view"]): boolean {
  const saved = readDraft(keyOf(view));
  if (saved && !saveDraft(saved, saved.link)) return false;
  markSolved(view, false);
  return true;
}

export function markSolved(view: Link["view"], isSolved: boolean): void {
  writeItem(`solved.${keyOf(view)}`, isSolved ? "" : null);
  revision.value = revision.peek() + 1;
}

export function progressOf(view: Link["view"]): Progress {
  revision.value;
  if (readItem(keyOf(view)) === null) return "blank";
  return readItem(`solved.${keyOf(view)}`) === null ? "started" : "solved";
}
