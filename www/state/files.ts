// Opening and saving files.

import type { RawFile } from "../course/unpack.ts";
import { describeError } from "../worker/protocol.ts";
import { notify } from "./notices.ts";
import { files } from "./workspace.ts";

/** This only keeps the tab from reading a video. */
const LARGEST_FILE_BYTES = 512 << 20;

async function read(file: File, path = file.name): Promise<RawFile> {
  if (file.size > LARGEST_FILE_BYTES) throw new Error(`\`${file.name}\` is too large.`);
  return { path, bytes: new Uint8Array(await file.arrayBuffer()) };
}

async function readEntry(entry: FileSystemEntry): Promise<RawFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((take, fail) =>
      (entry as FileSystemFileEntry).file(take, fail),
    );
    return [await read(file, entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: RawFile[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((take, fail) =>
      reader.readEntries(take, fail),
    );
    if (batch.length === 0) return found;
    found.push(...(await Promise.all(batch.map(readEntry))).flat());
  }
}

async function openFiles(reading: Promise<RawFile | RawFile[]>[]): Promise<void> {
  try {
    const all = (await Promise.all(reading)).flat();
    (await import("./opening.ts")).openRawFiles(all);
  } catch (error) {
    notify(describeError(error), "problem");
  }
}

export function chooseFiles(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () =>
    input.files?.length && openFiles([...input.files].map((file) => read(file)));
  input.click();
}

export function savePrograms(): void {
  for (const { name, text } of files.value) download(name, text);
}

export function download(name: string, text: string, type = "application/octet-stream"): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function acceptDroppedFiles(): void {
  const readItem = (item: DataTransferItem) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? readEntry(entry) : file ? read(file) : [];
  };
  const intercept = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop")
      openFiles([...event.dataTransfer.items].flatMap<Promise<RawFile | RawFile[]>>(readItem));
  };
  // Capturing keeps the editor from pasting the file into the current program.
  addEventListener("dragover", intercept, { capture: true });
  addEventListener("drop", intercept, { capture: true });
}
