import { useSignal, useSignalEffect } from "@preact/signals";
import { X } from "lucide-preact";
import { LessonPane } from "../course/Lessons.tsx";
import { Editor } from "../editor/Editor.tsx";
import { FileTabs } from "../editor/FileTabs.tsx";
import { Result } from "../result/Result.tsx";
import { playedRun } from "../state/diagnosis.ts";
import { dismiss, notices } from "../state/notices.ts";
import { textSize } from "../state/preferences.ts";
import {
  documentNumber,
  engine,
  files,
  isEmbedded,
  pane,
  shownEngine,
  view,
} from "../state/workspace.ts";
import { Timeline } from "../timeline/Timeline.tsx";
import { IconButton } from "../ui/controls.tsx";
import { Prose } from "../ui/Prose.tsx";
import { EmbeddedHeader, Header } from "./Header.tsx";
import { Inspector } from "./Inspector.tsx";
import { PaneSwitch } from "./PaneSwitch.tsx";
import { Splitter } from "./Splitter.tsx";
import "./app.css";

export function App() {
  useSignalEffect(() => {
    if (pane.value === "lesson" && view.value.lesson === undefined) pane.value = "source";
  });
  return (
    <div class={`app ${isEmbedded.value ? "embedded" : ""}`}>
      {isEmbedded.value ? <EmbeddedHeader /> : <Header />}
      <PaneSwitch />
      <main class="workbench" data-pane={pane.value}>
        <LessonPane />
        <Panes />
      </main>
      <Timeline run={playedRun.value} isMain />
      <Notices />
    </div>
  );
}

function Panes() {
  const share = useSignal(0);
  useSignalEffect(() => {
    share.value = engine.value === "equiv" ? 54 : textSize.value === "presentation" ? 48 : 44;
  });
  return (
    <div class="panes" style={{ "--share": `${share.value}%` }}>
      <section class="source card" aria-label="Source">
        <FileTabs />
        <div class="editors">
          {[...files.value.keys()].map((file) => (
            <Editor key={`${documentNumber.value}.${file}`} file={file} />
          ))}
        </div>
        <Result />
      </section>
      <Splitter share={share} />
      {shownEngine.value && <Inspector key={shownEngine.value} engine={shownEngine.value} />}
    </div>
  );
}

function Notices() {
  return (
    <div class="notices" aria-live="polite">
      {notices.value.map((notice) => (
        <div
          key={notice.text}
          class={`notice is-${notice.kind}`}
          role={notice.kind === "problem" ? "alert" : undefined}
        >
          <span>
            <Prose text={notice.text} />
          </span>
          {notice.kind === "problem" && (
            <IconButton icon={X} label="Dismiss" onClick={() => dismiss(notice)} />
          )}
        </div>
      ))}
    </div>
  );
}
