// What the user is working on: everything that a link holds.

import type { ChangeDesc } from "@codemirror/state";
import { batch, computed, signal } from "@preact/signals";
import { movedSpan } from "../editor/offsets.ts";
import type { Choice, Link, Options, Program, Request } from "../generated/types.ts";
import { affordableHelpers, Run } from "../run/run.ts";
import { completeOptions, engineOf, languageOf } from "../run/wasm.ts";

export const request = signal<Request>(requestFor([]));
export const programs = computed(() => request.value.programs);
/** The programs, then the files that they can import. Spans count through all of them. */
export const files = computed(() => [...request.value.programs, ...request.value.library]);
export const options = computed(() => request.value.options);
export const language = computed(() => languageOf(programs.value[0]?.name ?? ""));
export const engine = computed(() => {
  const names = programs.value.map(({ name }) => ({ name, text: "" }));
  return engineOf({ ...request.value, programs: names, library: [] });
});

/** The page's own share of a link, such as the open tab. */
export const view = signal<Link["view"]>({});
export const isEmbedded = computed(() => view.value.embed !== undefined);

/** The file whose editor is shown. The two programs of a comparison are shown together. */
export const shownFile = signal(0);

/** What a phone shows, as it has room for one pane only. */
export const pane = signal<"lesson" | "source" | "proof">("source");

/** Counts the documents opened, and tells whether the current one's text or name has changed. */
export const documentNumber = signal(0);
export const isEdited = signal(false);

/** The run of `request`, which the verdict, the editor's marks and the timeline show. */
export const mainRun = new Run(affordableHelpers());

/** Whose views are shown. Only a run can tell that a C program starts threads. */
export const shownEngine = computed(() =>
  engine.value === "cegar" && mainRun.status.value?.engine === "schedules"
    ? "schedules"
    : engine.value,
);

export const link = computed<Link>(() => ({
  request: request.value,
  step: mainRun.wanted.value ?? mainRun.place.value?.name ?? null,
  view: view.value,
}));

export function requestFor(programs: Program[], options: object = {}): Request {
  return { programs, library: [], options: completeOptions(options), choices: [] };
}

/** Replaces the workspace. `open` in session.ts also keeps the way back. */
export function load(link: Link): void {
  // The editor holds plain line feeds, and spans must agree with it.
  const plain = ({ name, text }: Program) => ({ name, text: text.replace(/\r\n?/g, "\n") });
  const { programs, library } = link.request;
  batch(() => {
    request.value = { ...link.request, programs: programs.map(plain), library: library.map(plain) };
    shownFile.value = 0;
    view.value = link.view;
    documentNumber.value++;
    isEdited.value = false;
    mainRun.place.value = null;
    mainRun.progress.value = null;
    mainRun.start(request.value, link.step ?? "first");
  });
}

export function editProgram(file: number, change: Partial<Program>, moves?: ChangeDesc): void {
  const before = files.value;
  const count = programs.value.length;
  const edited = before.map((old, index) => (index === file ? { ...old, ...change } : old));
  if (moves) mainRun.follow((span) => movedSpan(span, { before, after: edited, file, moves }));
  batch(() => {
    isEdited.value = true;
    // Choices are named by spans, which an edit moves.
    request.value = {
      ...request.value,
      programs: edited.slice(0, count),
      library: edited.slice(count),
      choices: [],
    };
    mainRun.start(request.value);
  });
}

/** Changes which files the project has, or which of them is verified. */
export function setFiles(programs: Program[], library: Program[], shown = 0): void {
  batch(() => {
    isEdited.value = true;
    documentNumber.value++;
    shownFile.value = shown;
    request.value = { ...request.value, programs, library, choices: [] };
    mainRun.start(request.value, "first");
  });
}

export function setOptions(change: Partial<Options>): void {
  rerun({ options: { ...options.value, ...change } });
}

export function setChoices(choices: Choice[]): void {
  rerun({ choices });
}

/** Null removes the key. */
export function setView(key: string, value: string | null): void {
  const { [key]: _, ...others } = view.value;
  view.value = value === null ? others : { ...others, [key]: value };
}

export function rerun(change: Partial<Request> = {}): void {
  batch(() => {
    request.value = { ...request.value, ...change };
    mainRun.start(request.value, link.value.step);
  });
}
