import type { Tab } from "../index.ts";
import { Explore } from "./Explore.tsx";
import { Outcome } from "./Outcome.tsx";
import { Race } from "./Race.tsx";
import { Refinement } from "./Refinement.tsx";
import { Strategies } from "./Strategies.tsx";
import "./refinement.css";
import "./compare.css";

export const tabs: Tab[] = [
  { id: "graph", title: "Graph", View: Explore },
  { id: "refinement", title: "Refinement", View: Refinement },
  { id: "result", title: "Result", View: Outcome },
  { id: "race", title: "Race", View: Race },
  { id: "strategies", title: "Strategies", View: Strategies },
];
