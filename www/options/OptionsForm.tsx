import type { Options, Property, Techniques } from "../generated/types.ts";
import { engine, language, options, setOptions } from "../state/workspace.ts";
import { Checkbox, Select, TextField } from "../ui/controls.tsx";
import { DOMAINS, OVERFLOWS, PROPERTIES, SELECTIONS, TECHNIQUES } from "./names.ts";

type Switch = {
  [Name in keyof Options]: Options[Name] extends boolean ? Name : never;
}[keyof Options];

function Toggle({ name, label, hint }: { name: Switch; label: string; hint: string }) {
  const onChange = (checked: boolean) => setOptions({ [name]: checked });
  return <Checkbox label={label} hint={hint} checked={options.value[name]} onChange={onChange} />;
}

/** The options that apply to the open program. */
export function OptionsForm() {
  return (
    <>
      {language.value === "c" ? <COptions /> : <PermissionOptions />}
      {language.value === "chalice" && <ChaliceOptions />}
      <hr />
      <Toggle
        name="audit"
        label="Audit"
        hint="Have Z3 confirm the answers that the prover finds itself."
      />
    </>
  );
}

function PermissionOptions() {
  const { techniques } = options.value;
  return (
    <>
      <Select
        label="Engine"
        value={options.value.engine}
        choices={{ symex: "Symbolic execution", vcg: "Verification conditions" }}
        onChange={(engine) => setOptions({ engine })}
      />
      <Toggle
        name="trustTermination"
        label="Trust termination"
        hint="Assume that every function ends, as Viper does. One that does not can prove anything."
      />
      {engine.value === "symex" &&
        Object.entries(TECHNIQUES).map(([name, [label, hint]]) => (
          <Checkbox
            key={name}
            label={label}
            hint={hint}
            checked={techniques[name as keyof Techniques]}
            onChange={(checked) => setOptions({ techniques: { ...techniques, [name]: checked } })}
          />
        ))}
    </>
  );
}

function ChaliceOptions() {
  return (
    <>
      <hr />
      <Toggle
        name="checkLeaks"
        label="Check for leaks"
        hint="Report permissions that a method drops."
      />
      <Toggle
        name="defaults"
        label="Defaults"
        hint="Unfold and fold the predicates of this in contracts."
      />
      <Toggle
        name="autoFold"
        label="Fold automatically"
        hint="Fold a predicate that is needed but not held."
      />
    </>
  );
}

function Properties() {
  const { properties } = options.value;
  const all = Object.keys(PROPERTIES) as Property[];
  const toggle = (property: Property, isAsked: boolean) =>
    setOptions({
      properties: all.filter((it) => (it === property ? isAsked : properties.includes(it))),
    });
  return (
    <fieldset class="asked-properties">
      <legend>
        Ask only
        <small>With none ticked: can a run fail an assertion, or do anything undefined?</small>
      </legend>
      {all.map((property) => (
        <Checkbox
          key={property}
          label={PROPERTIES[property]}
          checked={properties.includes(property)}
          onChange={(isAsked) => toggle(property, isAsked)}
        />
      ))}
    </fieldset>
  );
}

function COptions() {
  const { domain, select, dataModel, errorLabel, entry, overflow } = options.value;
  return (
    <>
      {engine.value === "equiv" ? (
        <>
          <TextField
            label="Entry function"
            placeholder="found by itself"
            value={entry}
            onChange={(entry) => setOptions({ entry })}
          />
          <Toggle
            name="partial"
            label="Partial equivalence"
            hint="Compare only the runs that end, from the initial state."
          />
        </>
      ) : (
        <>
          <Properties />
          <Select
            label="Domain"
            value={domain}
            choices={DOMAINS}
            onChange={(domain) => setOptions({ domain })}
          />
          <Select
            label="Prefix selection"
            value={select}
            choices={SELECTIONS}
            onChange={(select) => setOptions({ select })}
          />
          <TextField
            label="Error label"
            placeholder="any error"
            value={errorLabel}
            onChange={(errorLabel) => setOptions({ errorLabel })}
          />
        </>
      )}
      <Select
        label="Signed overflow"
        value={overflow ?? "default"}
        choices={{ default: "As the question says", ...OVERFLOWS }}
        onChange={(choice) => setOptions({ overflow: choice === "default" ? null : choice })}
      />
      <Select
        label="Data model"
        value={dataModel}
        choices={{ ILP32: "ILP32", LP64: "LP64" }}
        onChange={(dataModel) => setOptions({ dataModel })}
      />
      <Toggle
        name="pureExternals"
        label="Pure externals"
        hint="Undefined functions write to nothing."
      />
    </>
  );
}
