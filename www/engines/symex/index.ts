import { Heap } from "../../explain/Heap.tsx";
import { Outline } from "../../explain/Outline.tsx";
import { Techniques } from "../chalice/Techniques.tsx";
import { Threads } from "../chalice/Threads.tsx";
import type { Tab } from "../index.ts";
import { failingRunTab } from "../runs/FailingRun.tsx";
import { compareTab } from "../vcg/Compare.tsx";
import { Paths } from "./Paths.tsx";
import { State } from "./State.tsx";
import "./symex.css";

export const tabs: Tab[] = [
  { id: "state", title: "State", View: State },
  { id: "heap", title: "Picture", View: Heap },
  { id: "outline", title: "Outline", View: Outline },

  { id: "threads", title: "Threads", View: Threads, language: "chalice" },

  { id: "paths", title: "Paths", View: Paths },
  compareTab,

  { id: "techniques", title: "Techniques", View: Techniques, standsAlone: true },
  failingRunTab,
];
