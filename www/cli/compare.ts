// `heaplight compare`: both permission engines on a folder of programs, as one table.

import { readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { comparisonTable, languageOf } from "../../pkg/heaplight.js";
import type { Comparison } from "../generated/types.ts";
import { checkAll, type Settings } from "./check.ts";

function programsIn(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path).sort((first, second) => first.localeCompare(second, "en"));
  const isCompared = (name: string) => ["viper", "chalice"].includes(languageOf(name) ?? "");
  return names.filter(isCompared).map((name) => join(path, name));
}

/** Returns whether every program could be measured. */
export async function compare(
  paths: string[],
  settings: Settings,
  asJson: boolean,
): Promise<boolean> {
  const files = paths.flatMap(programsIn);
  if (files.length === 0) throw new Error("There is no Viper or Chalice file to compare on.");
  const rows: [string, Comparison][] = [];
  const options = { ...settings.options, compare: true };
  await checkAll(
    files.map((file) => [file]),
    { ...settings, options },
    ({ report }) => {
      const { file, comparison, reason, errors } = report;
      if (asJson) console.log(JSON.stringify(report));
      if (comparison) rows.push([parse(file).name, comparison]);
      else
        console.error(
          `${file} is left out. ${reason ?? errors[0]?.message ?? "It is not Viper or Chalice."}`,
        );
    },
  );
  if (!asJson) process.stdout.write(comparisonTable(rows));
  return rows.length === files.length;
}
