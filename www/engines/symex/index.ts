import type { Tab } from "../index.ts";
import { compareTab } from "../vcg/Compare.tsx";
import { Paths } from "./Paths.tsx";
import { State } from "./State.tsx";
import "./symex.css";

export const tabs: Tab[] = [
  { id: "state", title: "State", View: State },

  { id: "paths", title: "Paths", View: Paths },
  compareTab,
];
