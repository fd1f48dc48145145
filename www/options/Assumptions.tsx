import { X } from "lucide-preact";
import type { Options } from "../generated/types.ts";
import { engine, language, options, setOptions } from "../state/workspace.ts";
import { PROPERTIES } from "./names.ts";
import "./options.css";

/** What to call an option that narrows the question, and the change that takes it back. */
type Assumption = [label: string, undo: Partial<Options>];

function assumptionsOfC(set: Options, isPair: boolean): Assumption[] {
  const found: Assumption[] = [];
  if (isPair && set.partial) found.push(["Only runs that end", { partial: false }]);
  if (!isPair && set.properties.length > 0) {
    const asked = set.properties.map((property) => PROPERTIES[property].toLowerCase());
    found.push([`Only ${asked.join(", ")}`, { properties: [] }]);
  }
  if (!isPair && set.errorLabel) {
    found.push([`Only the label ${set.errorLabel}`, { errorLabel: null }]);
  }
  if (set.overflow === "wrap") found.push(["Overflow wraps", { overflow: null }]);
  if (set.overflow === "ignore") found.push(["Overflow is not asked about", { overflow: null }]);
  if (set.dataModel === "ILP32") found.push(["ILP32", { dataModel: "LP64" }]);
  if (set.pureExternals) found.push(["Pure externals", { pureExternals: false }]);
  return found;
}

function assumptions(): Assumption[] {
  if (language.value === "c") return assumptionsOfC(options.value, engine.value === "equiv");
  if (!options.value.trustTermination) return [];
  return [["Termination is trusted", { trustTermination: false }]];
}

/** The options that the verdict rests on, since it promises less with them. */
export function Assumptions() {
  const listed = assumptions();
  if (listed.length === 0) return null;
  return (
    <ul class="assumptions" aria-label="Options that the verdict rests on">
      {listed.map(([label, undo]) => (
        <li key={label}>
          <button type="button" title="Switch this option off" onClick={() => setOptions(undo)}>
            {label} <X />
          </button>
        </li>
      ))}
    </ul>
  );
}
