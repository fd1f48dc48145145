import type { ReadonlySignal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import type { EngineKind, Language } from "../generated/types.ts";
import type { Run } from "../run/run.ts";

/** One view of a run. The first of an engine's tabs is its default. */
export interface Tab {
  /** Links name it, so it never changes. */
  id: string;
  title: string;
  View: FunctionComponent<{ run: Run }>;
  /** It is shown even while the main run has no steps. */
  standsAlone?: boolean;
  /** It is offered only for programs in this language. */
  language?: Language;
  /** It is offered only while this is true. */
  isOffered?: ReadonlySignal<boolean>;
}

/** Each engine's views load when a program first needs them. */
export const ENGINE_VIEWS: Partial<Record<EngineKind, () => Promise<{ tabs: Tab[] }>>> = {
  symex: () => import("./symex/index.ts"),
  vcg: () => import("./vcg/index.ts"),
  cegar: () => import("./cegar/index.ts"),
  equiv: () => import("./equiv/index.ts"),
  schedules: () => import("./equiv/schedules.tsx"),
};
