// All lessons, and the ways into their programs.

import type { Lesson, LessonListing, StepLink } from "../generated/types.ts";
import { encodeLink, readLesson } from "../run/wasm.ts";
import { open } from "../state/session.ts";
import { mainRun, request, setView, view } from "../state/workspace.ts";

const files = import.meta.glob<string>("../../examples/lessons/*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** A file's name starts with a number that orders it. Links use the rest of the name. */
export const lessons = Object.entries(files).map(([path, markdown]) => {
  const [, part = "", id = ""] = /(\d)\d-([^/]*)\.md$/.exec(path) ?? [];
  return { id, part: Number(part), ...readLesson(markdown) };
});

export const glossary = new Map(lessons.flatMap((lesson) => Object.entries(lesson.glossary)));

export function listingsOf({ blocks }: Lesson): LessonListing[] {
  return blocks.flatMap((block) => ("listing" in block ? [block.listing] : []));
}

export function isOpen(listing: LessonListing): boolean {
  return JSON.stringify(listing.request) === JSON.stringify(request.value);
}

export function openListing(lesson: string, listing: LessonListing, tab = listing.tab): void {
  const task = { request: listing.request, step: null, view: {} };
  const exercise = listing.isExercise ? { exercise: encodeLink(task) } : {};
  open({ ...task, view: { lesson, ...exercise, ...(tab ? { tab } : {}) } });
}

export async function followLink(lesson: Lesson, link: StepLink): Promise<void> {
  const listing = listingsOf(lesson).find(({ name }) => name === link.listing);
  if (!listing) return;
  if (isOpen(listing)) setView("tab", link.tab ?? listing.tab);
  else openListing(view.value.lesson ?? "", listing, link.tab ?? listing.tab);
  const opened = request.value;
  await finished();
  if (link.mark && request.value === opened) await mainRun.go({ marked: link.mark });
}

async function finished(): Promise<void> {
  let unsubscribe = () => {};
  await new Promise<void>((resolve) => {
    unsubscribe = mainRun.isFinished.subscribe((isFinished) => isFinished && resolve());
  });
  unsubscribe();
}
