// Opening and saving files.

import type { Program } from "../generated/types.ts";
import { engineOf } from "../run/wasm.ts";
import { describeError } from "../worker/protocol.ts";
import { notify } from "./notices.ts";
import { open } from "./session.ts";
import { programs, requestFor } from "./workspace.ts";

/** The verifier rejects far smaller files. This only keeps the tab from reading a video. */
const LARGEST_FILE_BYTES = 32 << 20;

export function openPrograms(opened: Program[]): void {
  const request = requestFor(opened);
  if (engineOf(request)) open({ request, step: null, view: {} });
  else {
    const kinds = "`.vpr`, `.sil`, `.chalice`, `.c` or `.i`";
    notify(`Open one ${kinds} file, or two C files to compare them.`, "problem");
  }
}

export async function openFiles(files: File[]): Promise<void> {
  const read = async (file: File) => {
    if (file.size > LARGEST_FILE_BYTES) throw new Error(`\`${file.name}\` is too large.`);
    return { name: file.name, text: await file.text() };
  };
  // Of two files, the old version goes on the left.
  const isNew = (file: File) => Number(/new/i.test(file.name));
  try {
    openPrograms(await Promise.all(files.toSorted((a, b) => isNew(a) - isNew(b)).map(read)));
  } catch (error) {
    notify(describeError(error), "problem");
  }
}

export function chooseFiles(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => input.files?.length && openFiles([...input.files]);
  input.click();
}

export function savePrograms(): void {
  for (const { name, text } of programs.value) download(name, text);
}

export function download(name: string, text: string, type = "application/octet-stream"): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function acceptDroppedFiles(): void {
  const intercept = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") openFiles([...event.dataTransfer.files]);
  };
  // Capturing keeps the editor from pasting the file into the current program.
  addEventListener("dragover", intercept, { capture: true });
  addEventListener("drop", intercept, { capture: true });
}
