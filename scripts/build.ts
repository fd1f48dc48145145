// Builds `pkg/` (the wasm and the command line) and `dist/` (the page).
//   --quick    compile quickly, for development
//   --no-wasm  keep the wasm that is in `pkg/`

import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { build } from "vite";
import { commandLineConfig, pageConfig } from "./bundles.ts";
import { readExamples } from "./examples.ts";
import { prepareFonts } from "./fonts.ts";
import { strip } from "./sections.ts";
import { run } from "./shell.ts";
import { installBuildTools } from "./tools.ts";
import { prepareZ3 } from "./z3.ts";

function buildWasm(quick: boolean): void {
  installBuildTools();
  const profile = quick ? ["--profile", "quick"] : ["--release"];
  const bare = ["--mode", "no-install", "--no-opt", "--no-pack"];
  for (const [name, features] of Object.entries({
    heaplight: [],
    starter: ["--no-default-features"],
  })) {
    const output = ["--target", "web", "--out-dir", "../../pkg", "--out-name", name];
    const options = [...profile, ...output, ...bare, "--", ...features];
    run("wasm-pack", "--log-level", "error", "build", "crates/wasm", ...options);
    const binary = `pkg/${name}_bg.wasm`;
    if (!quick) writeFileSync(binary, strip(readFileSync(binary)));
  }
  // It would keep `pkg/` out of the npm package.
  rmSync("pkg/.gitignore", { force: true });
}

const { values } = parseArgs({
  options: { quick: { type: "boolean" }, "no-wasm": { type: "boolean" } },
});
if (!values["no-wasm"]) buildWasm(values.quick ?? false);

mkdirSync("www/generated", { recursive: true });
prepareZ3();
await prepareFonts();
const gallery = readExamples().map(({ paths, flags, errors, ...example }) => example);
writeFileSync("www/generated/examples.json", JSON.stringify(gallery));

await build(commandLineConfig);
chmodSync("pkg/cli/main.js", 0o755);
await build(pageConfig);
