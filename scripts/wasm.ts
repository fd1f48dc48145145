// Compiles the Rust to the two modules in `pkg/`: the whole one, and the starter.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { strip } from "./sections.ts";
import { run } from "./shell.ts";
import { installBuildTools, WASM_TARGET } from "./tools.ts";

export function buildRelease(): void {
  installBuildTools();
  bind(compile("release"), "heaplight");
  bind(compile("release", "--no-default-features"), "starter");
  for (const binary of ["pkg/heaplight_bg.wasm", "pkg/starter_bg.wasm"]) {
    writeFileSync(binary, strip(readFileSync(binary)));
  }
}

/** Compiles once and lightly. The whole module stands in for the starter. */
export function buildQuickly(): void {
  installBuildTools();
  bind(compile("quick"), "heaplight");
  copyFileSync("pkg/heaplight_bg.wasm", "pkg/starter_bg.wasm");
  copyFileSync("pkg/heaplight.d.ts", "pkg/starter.d.ts");
  copyFileSync("pkg/heaplight.js", "pkg/starter.js");
}

/** Returns the path of the binary. */
function compile(profile: string, ...features: string[]): string {
  const options = ["--target", WASM_TARGET, "--profile", profile, ...features];
  run("cargo", "build", "--package", "heaplight-wasm", ...options);
  return `target/${WASM_TARGET}/${profile}/heaplight_wasm.wasm`;
}

function bind(binary: string, name: string): void {
  const tool = ["--manifest-path", "scripts/bindgen/Cargo.toml", "--target-dir", "target/bindgen"];
  run("cargo", "run", "--quiet", "--locked", ...tool, "--", binary, "pkg", name);
}
