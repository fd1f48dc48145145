// Turns files and archives into texts, in the page and on the command line alike.

import { unzipSync } from "fflate";
import type { Program, Ungraded } from "../generated/types.ts";
import { decodeText } from "../state/text.ts";

export interface RawFile {
  path: string;
  bytes: Uint8Array;
}

export interface Unpacked {
  /** Each is named by its path. */
  texts: Program[];
  unread: Ungraded[];
}

const LARGEST_FILE_BYTES = 32 << 20;
const MOST_BYTES = 512 << 20;
const DEEPEST_ARCHIVE = 3;

/** What macOS and Windows put into folders and archives by themselves. */
const LITTER = /(^|\/)(__MACOSX\/|\.DS_Store$|Thumbs\.db$|\.git\/)|\/$/;

/** An archive counts as a folder. */
export function unpack(files: RawFile[]): Unpacked {
  const unpacked: Unpacked = { texts: [], unread: [] };
  let room = MOST_BYTES;
  const admits = (path: string, size: number) => {
    const fits = size <= Math.min(room, LARGEST_FILE_BYTES);
    if (fits) room -= size;
    else unpacked.unread.push({ path, reason: "It is too large." });
    return fits;
  };
  const open = ({ path, bytes }: RawFile, depth: number) => {
    const folder = path.replace(/\.zip$/i, "/");
    if (folder === path || depth === DEEPEST_ARCHIVE) {
      unpacked.texts.push({ name: path, text: decodeText(bytes) });
      return;
    }
    try {
      const inner = unzipSync(bytes, {
        filter: ({ name, originalSize }) =>
          !LITTER.test(name) && admits(folder + name, originalSize),
      });
      for (const [name, content] of Object.entries(inner)) {
        open({ path: folder + name.replaceAll("\\", "/"), bytes: content }, depth + 1);
      }
    } catch {
      unpacked.unread.push({ path, reason: "The archive is damaged, or has a password." });
    }
  };
  for (const file of files) {
    const isArchive = /\.zip$/i.test(file.path);
    if (!LITTER.test(file.path) && (isArchive || admits(file.path, file.bytes.length)))
      open(file, 0);
  }
  unpacked.texts.sort((one, other) => (one.name < other.name ? -1 : 1));
  return unpacked;
}

export function withoutCommonFolder(texts: Program[]): Program[] {
  const folder = /^[^/]*\//.exec(texts[0]?.name ?? "")?.[0];
  if (!folder || !texts.every(({ name }) => name.startsWith(folder))) return texts;
  return withoutCommonFolder(
    texts.map(({ name, text }) => ({ name: name.slice(folder.length), text })),
  );
}
