// Decides what a heap of dropped files is: a sheet, a class's submissions, or a project.

import { lecturersSheet, submissions } from "../course/lecturer.ts";
import { openSheet } from "../course/library.ts";
import { SHEET } from "../course/marking.ts";
import { type RawFile, unpack, withoutCommonFolder } from "../course/unpack.ts";
import type { Program } from "../generated/types.ts";
import { languageOf } from "../run/wasm.ts";
import { importedBy } from "./imports.ts";
import { notify } from "./notices.ts";
import { open } from "./session.ts";
import { requestFor, view } from "./workspace.ts";

export { openSheet };

export function openRawFiles(files: RawFile[]): void {
  const { texts, unread } = unpack(files);
  const [only] = texts.length === 1 ? texts : [];
  if (only && /\.(md|markdown)$/i.test(only.name) && !only.text.startsWith("# Answers of")) {
    openSheet(only.text);
  } else if (
    view.value.lesson === SHEET &&
    view.value.sheet === lecturersSheet.value?.forStudents
  ) {
    const earlier = submissions.value ?? { texts: [], unread: [] };
    const kept = earlier.texts.filter((old) => !texts.some(({ name }) => name === old.name));
    submissions.value = { texts: [...kept, ...texts], unread: [...earlier.unread, ...unread] };
  } else {
    openProject(withoutCommonFolder(texts));
    for (const { path, reason } of unread)
      notify(`\`${path}\` was not opened. ${reason}`, "problem");
  }
}

/** The program to verify is one that no other imports. Two such C files are compared. */
function openProject(files: Program[]): void {
  const byName = new Map(files.map(({ name, text }) => [name, text]));
  const candidates = files.filter(({ name }) => languageOf(name));
  const imports = candidates.flatMap((it) => importedBy([it], (path) => byName.get(path)));
  const roots = candidates.filter(({ name }) => !imports.some((other) => other.name === name));
  const isPair =
    roots.length === 2 &&
    roots.every(({ name }) => languageOf(name) === "c") &&
    (files.length === 2 || roots.some(({ name }) => /new/i.test(name)));
  roots.sort((a, b) => Number(/\bmain\s*\(/.test(b.text)) - Number(/\bmain\s*\(/.test(a.text)));
  const isNew = ({ name }: Program) => Number(/new/i.test(name));
  const programs = isPair
    ? roots.toSorted((a, b) => isNew(a) - isNew(b))
    : [...roots, ...candidates].slice(0, 1);
  if (programs.length === 0) {
    throw new Error("Open `.vpr`, `.sil`, `.chalice`, `.c` or `.i` files, or a sheet in Markdown.");
  }
  const isSource = ({ name }: Program) =>
    languageOf(name) || name.endsWith(".h") || imports.some((other) => other.name === name);
  const library = files.filter((file) => !programs.includes(file) && isSource(file));
  open({ request: { ...requestFor(programs), library }, step: null, view: {} });
  if (!isPair && roots.length > 1 && languageOf(programs[0]?.name ?? "") === "c") {
    notify('C files are not linked. To use the code of another, `#include "…"` it.', "problem");
  }
  const others = files.length - programs.length - library.length;
  if (others > 0) notify(`${others} of the files are no programs, and were left out.`);
}
