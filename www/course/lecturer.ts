// What only the lecturer has. It stays in this tab's memory, and never gets into a link.

import { computed, signal } from "@preact/signals";
import type { Exercise, Lesson } from "../generated/types.ts";
import type { Unpacked } from "./unpack.ts";

/** The sheet that was opened with its solutions. */
export const lecturersSheet = signal<Lesson | null>(null);

/** Its exercises with their hidden tests, by the names that their answers have. */
export const lecturersExercises = computed(() => {
  const { title, blocks = [] } = lecturersSheet.value ?? {};
  const listings = blocks.flatMap((block) => ("listing" in block ? [block.listing] : []));
  return new Map<string, Exercise>(listings.map((it) => [`${title}/${it.name}`, it]));
});

/** The files being marked. While it is not null, the marks are shown. */
export const submissions = signal<Unpacked | null>(null);
