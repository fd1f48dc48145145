// The tabs of a project's files, and what can be done to the one that is shown.

import { FilePlus, Play, Trash2 } from "lucide-preact";
import { languageOf } from "../run/wasm.ts";
import {
  files,
  language,
  programs,
  request,
  setFiles,
  shownFile,
  view,
} from "../state/workspace.ts";
import { IconButton } from "../ui/controls.tsx";

export function FileTabs() {
  const { library } = request.value;
  if (library.length === 0) return null;
  const count = programs.value.length;
  const titles = [
    programs.value.map(({ name }) => name).join(" and "),
    ...library.map(({ name }) => name),
  ];
  const current = Math.max(0, shownFile.value - count + 1);
  const show = (tab: number) => {
    shownFile.value = tab === 0 ? 0 : tab + count - 1;
  };
  return (
    <nav class="file-tabs" aria-label="Files">
      {titles.map((title, tab) => (
        <button key={tab} type="button" aria-current={tab === current} onClick={() => show(tab)}>
          {tab === 0 && <Play aria-label="Being verified:" />} {title}
        </button>
      ))}
    </nav>
  );
}

export function FileTools({ file }: { file: number }) {
  const { library } = request.value;
  const own = files.value[file];
  if (!own || language.value === "chalice" || view.value.exercise !== undefined) return null;
  const others = library.filter((other) => other !== own);
  const add = () => {
    const name = `part${library.length + 1}.${language.value === "c" ? "h" : "vpr"}`;
    setFiles(programs.value, [...library, { name, text: "" }], files.value.length);
  };
  const remove = () => {
    if (!own.text || confirm(`Remove ${own.name} from the project?`))
      setFiles(programs.value, others);
  };
  return (
    <>
      {library.includes(own) && languageOf(own.name) && (
        <button
          type="button"
          class="button small"
          onClick={() => setFiles([own], [...programs.value, ...others])}
        >
          <Play /> Verify this file
        </button>
      )}
      {library.includes(own) && (
        <IconButton icon={Trash2} label="Remove this file" onClick={remove} />
      )}
      {file >= programs.value.length - 1 && (
        <IconButton icon={FilePlus} label="Add a file to import" onClick={add} />
      )}
    </>
  );
}
