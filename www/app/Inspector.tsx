import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { ENGINE_VIEWS, type Tab } from "../engines/index.ts";
import type { EngineKind } from "../generated/types.ts";
import { notify } from "../state/notices.ts";
import { language, mainRun, setView, view } from "../state/workspace.ts";
import { describeError } from "../worker/protocol.ts";

/** An engine's views of the main run, as tabs. */
export function Inspector({ engine }: { engine: EngineKind }) {
  const [allTabs, setTabs] = useState<Tab[]>([]);
  useEffect(() => {
    ENGINE_VIEWS[engine]?.().then(
      (views) => setTabs(views.tabs),
      () => notify("The views could not be loaded. Check the connection, and reload.", "problem"),
    );
  }, [engine]);

  const tabs = allTabs
    .filter((tab) => !tab.language || tab.language === language.value)
    .filter((tab) => tab.isOffered?.value ?? true);
  const open = tabs.find(({ id }) => id === view.value.tab) ?? tabs[0];
  const switchByKey = (event: KeyboardEvent) => {
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = offset && open && tabs.at((tabs.indexOf(open) + offset) % tabs.length);
    if (!next) return;
    setView("tab", next.id);
    document.getElementById(`tab-${next.id}`)?.focus();
  };
  return (
    <section class="inspector card" aria-label="Proof">
      {open && (
        <>
          <div class="tabs" role="tablist" aria-label="Views" onKeyDown={switchByKey}>
            {tabs.map(({ id, title }) => (
              <button
                key={id}
                id={`tab-${id}`}
                type="button"
                role="tab"
                aria-selected={id === open.id}
                tabIndex={id === open.id ? 0 : -1}
                onMouseDown={focusTimeline}
                onClick={() => setView("tab", id)}
              >
                {title}
              </button>
            ))}
          </div>
          <div
            class="tab-panel scrolls"
            role="tabpanel"
            aria-labelledby={`tab-${open.id}`}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it.
            tabIndex={0}
          >
            <TabContent key={open.id} tab={open} />
          </div>
        </>
      )}
    </section>
  );
}

/** After a click on a tab, keys step the proof: they neither switch tabs nor type into the program. */
function focusTimeline(event: MouseEvent): void {
  event.preventDefault();
  document.querySelector<HTMLElement>(".timeline [role=slider]")?.focus();
}

function TabContent({ tab }: { tab: Tab }) {
  const [error, retry] = useErrorBoundary();
  const status = mainRun.status.value;
  if (error) {
    return (
      <div class="placeholder">
        <p>This view failed: {describeError(error)}</p>
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      </div>
    );
  }
  if (tab.standsAlone || status?.steps) return <tab.View run={mainRun} />;
  let message = "The steps of the proof will appear here.";
  if (status?.outcome.verdict === "rejected")
    message = "Mend the program's errors to see its proof.";
  else if (status?.phase === "finished") message = "This run took no steps.";
  return <p class="placeholder">{message}</p>;
}
