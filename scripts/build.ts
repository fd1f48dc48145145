// Builds `pkg/` (the wasm and the command line) and `dist/` (the page).
//   --quick    compile quickly, for development
//   --no-wasm  keep the wasm that is in `pkg/`

import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { build } from "vite";
import { commandLineConfig, pageConfig } from "./bundles.ts";
import { readExamples } from "./examples.ts";
import { run } from "./shell.ts";
import { installBuildTools } from "./tools.ts";
import { prepareZ3 } from "./z3.ts";

const WASM = "pkg/heaplight_bg.wasm";

function buildWasm(quick: boolean): void {
  installBuildTools();
  const profile = quick ? ["--profile", "quick"] : ["--release"];
  const output = ["--target", "web", "--out-dir", "../../pkg", "--out-name", "heaplight"];
  const bare = ["--mode", "no-install", "--no-opt", "--no-pack"];
  run("wasm-pack", "--log-level", "error", "build", "crates/api", ...profile, ...output, ...bare);
  // It would keep `pkg/` out of the npm package.
  rmSync("pkg/.gitignore", { force: true });
  if (!quick) run("node", "node_modules/binaryen/bin/wasm-opt", "-O2", WASM, "-o", WASM);
}

const { values } = parseArgs({
  options: { quick: { type: "boolean" }, "no-wasm": { type: "boolean" } },
});
if (!values["no-wasm"]) buildWasm(values.quick ?? false);

mkdirSync("www/generated", { recursive: true });
prepareZ3();
const gallery = readExamples().map(({ paths, flags, errors, ...example }) => example);
writeFileSync("www/generated/examples.json", JSON.stringify(gallery));

await build(commandLineConfig);
chmodSync("pkg/cli/main.js", 0o755);
await build(pageConfig);
