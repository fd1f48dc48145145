import type { Tab } from "../index.ts";
import { markDifferences } from "./differences.ts";
import { Outputs } from "./Outputs.tsx";
import { Steps } from "./Steps.tsx";
import "./equiv.css";

markDifferences();

export const tabs: Tab[] = [
  { id: "steps", title: "Steps", View: Steps },
  { id: "outputs", title: "Outputs", View: Outputs },
];
