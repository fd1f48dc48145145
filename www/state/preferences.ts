// How this user likes the page to look. Links do not carry it.

import { effect, type Signal, signal } from "@preact/signals";
import { readItem, writeItem } from "./storage.ts";

/** The first value is the default. The page's root shows the value as a data attribute. */
function preference<const Value extends string>(name: string, values: [Value, ...Value[]]) {
  const stored = readItem(name);
  const chosen: Signal<Value> = signal(values.find((value) => value === stored) ?? values[0]);
  effect(() => {
    document.documentElement.dataset[name] = chosen.value;
    writeItem(name, chosen.value === values[0] ? null : chosen.value);
  });
  return chosen;
}

export const theme = preference("theme", ["system", "light", "dark"]);
export const textSize = preference("size", ["normal", "presentation"]);

export function prefersStillness(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
