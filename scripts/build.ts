// Builds `pkg/` (the wasm and the command line) and `dist/` (the page).
//   --quick    compile quickly, for development
//   --no-wasm  keep the wasm that is in `pkg/`

import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { build } from "vite";
import { commandLineConfig, pageConfig } from "./bundles.ts";
import { readExamples } from "./examples.ts";
import { prepareFonts } from "./fonts.ts";
import { buildQuickly, buildRelease } from "./wasm.ts";
import { prepareZ3 } from "./z3.ts";

const { values } = parseArgs({
  options: { quick: { type: "boolean" }, "no-wasm": { type: "boolean" } },
});
if (values.quick) buildQuickly();
else if (!values["no-wasm"]) buildRelease();

mkdirSync("www/generated", { recursive: true });
await prepareZ3();
await prepareFonts();
const gallery = readExamples().map(({ paths, flags, errors, ...example }) => example);
writeFileSync("www/generated/examples.json", JSON.stringify(gallery));

await build(commandLineConfig);
chmodSync("pkg/cli/main.js", 0o755);
await build(pageConfig);
