// All lessons and the open sheet, and the ways into their programs.

import { computed } from "@preact/signals";
import type { Lesson, LessonListing, Link, StepLink } from "../generated/types.ts";
import { readLesson } from "../run/whole.ts";
import { type Progress, progressOf } from "../state/answers.ts";
import { open } from "../state/session.ts";
import { mainRun, request, setView, view } from "../state/workspace.ts";
import { describeError } from "../worker/protocol.ts";
import { lecturersSheet } from "./lecturer.ts";
import { exercisesOf, linkToListing, listingsOf, SHEET, studentsLink } from "./marking.ts";

export interface Entry extends Lesson {
  id: string;
  part: number;
}

const files = import.meta.glob<string>("../../examples/lessons/*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** A file's name starts with a number that orders it. Links use the rest of the name. */
export const lessons = Object.entries(files).map(([path, markdown]): Entry => {
  const [, part = "", id = ""] = /(\d)\d-([^/]*)\.md$/.exec(path) ?? [];
  return { id, part: Number(part), ...readLesson(markdown) };
});

export const glossary = new Map(lessons.flatMap((lesson) => Object.entries(lesson.glossary)));

const sheetText = computed(() => view.value.sheet);

/** The sheet that the link holds, with its secrets if the lecturer has opened it; or what is wrong with it. */
export const sheet = computed((): Entry | string | undefined => {
  const [text, own] = [sheetText.value, lecturersSheet.value];
  if (text === undefined) return undefined;
  try {
    return { id: SHEET, part: -1, ...(own?.forStudents === text ? own : readLesson(text)) };
  } catch (error) {
    return describeError(error);
  }
});

export function openSheet(markdown: string): void {
  const read = readLesson(markdown);
  const link = studentsLink(read);
  lecturersSheet.value = exercisesOf(read).some(({ solution }) => solution.length > 0)
    ? read
    : null;
  open(link);
}

export function linkTo(lesson: Entry, listing: LessonListing, tab?: string | null): Link {
  const { sheet } = view.peek();
  const kept = { lesson: lesson.id, ...(sheet ? { sheet } : {}), ...(tab ? { tab } : {}) };
  return linkToListing(lesson.id === SHEET ? lesson.title : lesson.id, listing, kept);
}

export function progressIn(lesson: Entry, listing: LessonListing): Progress {
  return progressOf({
    answer: `${lesson.id === SHEET ? lesson.title : lesson.id}/${listing.name}`,
  });
}

export function isOpen(lesson: Entry, listing: LessonListing): boolean {
  if (listing.points !== null) return view.value.answer === linkTo(lesson, listing).view.answer;
  return JSON.stringify(listing.request) === JSON.stringify(request.value);
}

export async function followLink(lesson: Entry, link: StepLink): Promise<void> {
  const listing = listingsOf(lesson).find(({ name }) => name === link.listing);
  if (!listing) return;
  if (isOpen(lesson, listing)) setView("tab", link.tab ?? listing.tab);
  else open(linkTo(lesson, listing, link.tab));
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
