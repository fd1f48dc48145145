import type { Tab } from "../index.ts";
import { failingRunTab } from "../runs/FailingRun.tsx";
import { compareTab } from "./Compare.tsx";
import { Formula } from "./Formula.tsx";

export const tabs: Tab[] = [
  { id: "formula", title: "Weakest precondition", View: Formula },
  compareTab,
  failingRunTab,
];
