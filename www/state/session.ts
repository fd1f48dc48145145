// Keeps the address and the draft in step with the workspace.

import { effect } from "@preact/signals";
import { examples, linkTo } from "../gallery/examples.ts";
import type { Link, Program, Request } from "../generated/types.ts";
import { decodeLink, encodeLink } from "../run/wasm.ts";
import { describeError } from "../worker/protocol.ts";
import { haveSameText, saveAnswer, withSavedAnswer } from "./answers.ts";
import { type Draft, listDrafts, saveDraft } from "./drafts.ts";
import { notify } from "./notices.ts";
import { readItem, writeItem } from "./storage.ts";
import {
  files,
  isEdited,
  isEmbedded,
  link,
  load,
  mainRun,
  pane,
  request,
  setView,
} from "./workspace.ts";

/** Safari refuses to change the address more often than this. */
const SAVE_MILLISECONDS = 350;

/** A longer text stays out of the address: packing it at each step would slow the page down. */
const LONGEST_TEXT = 200_000;

let draft: Draft | null = null;
let savedRequest: Request | undefined;
/** The programs as they were opened or last saved. */
let knownPrograms: Program[] = [];
let hasWarnedOfStorage = false;
let pendingSave: ReturnType<typeof setTimeout> | undefined;

export function addressOf(target: Link): string {
  return new URL(`#${encodeLink(target)}`, location.href).href;
}

/** Opens another document. The current one stays in the drafts and behind the Back button. */
export function open(target: Link, itsDraft: Draft | null = null): void {
  save();
  history.pushState(null, "");
  begin(target, itsDraft);
  // Back is noticed only if the two addresses differ.
  save();
}

export function startSession(): void {
  if (!resume() && !follow(location.hash)) {
    const [latest] = listDrafts();
    const first = latest?.link ?? (examples[0] && linkTo(examples[0]));
    if (first) begin(first, latest ? { key: latest.key } : null);
  }
  effect(() => {
    link.value;
    pendingSave ??= setTimeout(save, SAVE_MILLISECONDS);
  });
  addEventListener("hashchange", ({ newURL }) => {
    keepDraft();
    // A pending save may have changed the address again already.
    follow(new URL(newURL).hash);
  });
  addEventListener("pagehide", suspend);
  document.addEventListener("visibilitychange", save);
}

function begin(target: Link, itsDraft: Draft | null): void {
  draft = itsDraft;
  load(itsDraft ? target : withSavedAnswer(target));
  knownPrograms = request.peek().programs;
  if (target.view.mark) goToMark(target.view.mark);
}

/** A lesson's link names its step by a line and a kind, which only a finished run can look up. */
function goToMark(mark: string): void {
  setView("mark", null);
  effect(function () {
    if (!mainRun.isFinished.value) return;
    this.dispose();
    mainRun.go({ marked: JSON.parse(mark) });
  });
}

/** `#sheet=PATH` names a Markdown file on the page's own site. */
async function fetchSheet(path: string): Promise<void> {
  try {
    const response = await fetch(decodeURIComponent(path));
    if (!response.ok) throw new Error(`The site answered ${response.status}.`);
    (await import("./opening.ts")).openSheet(await response.text());
    pane.value = "lesson";
  } catch (error) {
    notify(`The sheet \`${path}\` could not be opened. ${describeError(error)}`, "problem");
  }
}

function follow(hash: string): boolean {
  if (hash.length <= 1) return false;
  if (hash.startsWith("#sheet=")) {
    fetchSheet(hash.slice("#sheet=".length));
    return false;
  }
  try {
    const target = decodeLink(hash.slice(1));
    // The address of a draft leads back to that draft, and starts no other.
    const own = listDrafts().find(({ link }) =>
      haveSameText(link.request.programs, target.request.programs),
    );
    begin(
      target,
      own && !own.link.view.exercise && !target.view.exercise ? { key: own.key } : null,
    );
    if (target.view.sheet && !target.step) pane.value = "lesson";
    return true;
  } catch (error) {
    notify(describeError(error), "problem");
    return false;
  }
}

export function save(): void {
  clearTimeout(pendingSave);
  pendingSave = undefined;
  keepDraft();
  const fits = files.peek().every(({ text }) => text.length <= LONGEST_TEXT);
  history.replaceState(null, "", `#${fits ? encodeLink(link.peek()) : ""}`);
}

function keepDraft(): void {
  if (!isEdited.peek() || isEmbedded.peek() || savedRequest === request.peek()) return;
  if (store(link.peek())) {
    savedRequest = request.peek();
    knownPrograms = savedRequest.programs;
  } else if (!hasWarnedOfStorage) {
    hasWarnedOfStorage = true;
    const advice = "To keep your text, save it as a file or copy its link.";
    notify(
      `Drafts cannot be kept: this browser's storage is full or blocked. ${advice}`,
      "problem",
    );
  }
}

function store(edited: Link): boolean {
  const { answers, feedback, ...view } = edited.view;
  if (view.exercise !== undefined) return saveAnswer({ ...edited, view }, knownPrograms);
  const saved = saveDraft(draft, edited);
  draft = saved ?? draft;
  return saved !== null;
}

/** The address may be a moment behind the text, so a reload takes its state from here. */
function suspend(): void {
  const fragment = encodeLink(link.peek());
  keepDraft();
  if (window === top) writeItem("tab", JSON.stringify({ fragment, draft }), "sessionStorage");
}

function resume(): boolean {
  const [entry] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (window !== top) return false;
  const suspended = readItem("tab", "sessionStorage");
  writeItem("tab", null, "sessionStorage");
  if (entry?.type !== "reload" || !suspended) return false;
  try {
    const tab: { fragment: string; draft: Draft | null } = JSON.parse(suspended);
    begin(decodeLink(tab.fragment), tab.draft);
    return true;
  } catch {
    return false;
  }
}
