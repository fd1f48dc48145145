import { effect } from "@preact/signals";
import { render } from "preact";
import { acceptDroppedFiles } from "../state/files.ts";
import { startSession } from "../state/session.ts";
import { mainRun, programs } from "../state/workspace.ts";
import { App } from "./App.tsx";
import { workOffline } from "./offline.ts";

startSession();
acceptDroppedFiles();
effect(() => {
  document.title = `${programs.value[0]?.name} · Heaplight`;
});
document.getElementById("splash")?.remove();
render(<App />, document.body);

// Fetching everything else must not delay the first result.
effect(function () {
  if (!mainRun.isCurrent.value) return;
  this.dispose();
  workOffline();
});
