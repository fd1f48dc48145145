// Cuts the fonts down to the weights in use, and drops the code font's ligatures.

import { readFileSync, writeFileSync } from "node:fs";
import subsetFont from "subset-font";

/** What the Latin files can have: letters with accents, and general punctuation. */
const CHARACTERS = String.fromCodePoint(...Array(0x2300).keys());

export async function prepareFonts(): Promise<void> {
  for (const name of ["inter", "jetbrains-mono"]) {
    const whole = `node_modules/@fontsource-variable/${name}/files/${name}-latin-wght-normal.woff2`;
    const subset = await subsetFont(readFileSync(whole), CHARACTERS, {
      targetFormat: "woff2",
      variationAxes: { wght: { min: 400, max: 700 } },
      noLayoutClosure: name !== "inter",
    });
    writeFileSync(`www/generated/${name}.woff2`, subset);
  }
}
