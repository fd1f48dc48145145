import { Bug, Lightbulb, Play } from "lucide-preact";
import { pointsAt } from "../editor/annotations.ts";
import { diagnoses, playFrom } from "../state/diagnosis.ts";
import { Prose } from "../ui/Prose.tsx";

/** For each member that failed: is its code wrong, or only its proof? */
export function Diagnoses() {
  if (diagnoses.value.length === 0) return null;
  return (
    <ul class="diagnoses" aria-label="Diagnosis">
      {diagnoses.value.map(({ member, span, headline, sentence, firstStep }) => (
        <li key={member} data-diagnosis={firstStep === null ? "proof" : "run"}>
          {firstStep === null ? <Lightbulb /> : <Bug />}
          <p {...(firstStep === null ? {} : pointsAt(span))}>
            <strong>{headline}</strong> <Prose text={sentence} />
          </p>
          {firstStep !== null && (
            <button type="button" class="button" onClick={() => playFrom(firstStep)}>
              <Play /> Show the run
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
