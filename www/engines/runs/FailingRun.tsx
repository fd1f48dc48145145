import { Conjuncts, Valuations } from "../../explain/Clues.tsx";
import { Picture } from "../../explain/Picture.tsx";
import { useInspection } from "../../run/hooks.ts";
import { diagnosisRun, hasFailingRun } from "../../state/diagnosis.ts";
import { Panel } from "../../ui/controls.tsx";
import { Narration } from "../../ui/Narration.tsx";
import type { Tab } from "../index.ts";
import "../../explain/explain.css";

export const failingRunTab: Tab = {
  id: "run",
  title: "Failing run",
  View: FailingRun,
  isOffered: hasFailingRun,
};

/** One step of a concrete run that goes wrong. */
function FailingRun() {
  const place = diagnosisRun.place.value;
  const step = useInspection(diagnosisRun, "diagnose", place ? { step: place.id } : null);
  if (!step) return null;
  const { context, span, sentence, failure, variables, conjuncts, picture } = step;
  return (
    <>
      <Narration context={context} span={span} sentence={sentence} failure={failure} />
      <div class="ledger">
        <Panel title="Variables" class={conjuncts.length === 0 ? "wide" : ""}>
          <Valuations valuations={variables} empty="The run depends on none." />
        </Panel>
        {conjuncts.length > 0 && (
          <Panel title="Checked here">
            <Conjuncts conjuncts={conjuncts} />
          </Panel>
        )}
      </div>
      {picture.objects.length + picture.bands.length > 0 && <Picture picture={picture} />}
    </>
  );
}
