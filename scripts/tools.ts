// Installs the tools that a machine with only rustup and Node lacks.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { output, run } from "./shell.ts";

export const WASM_TARGET = "wasm32-unknown-unknown";

export function installBuildTools(): void {
  if (!output("cargo", "--version")) {
    console.error("Heaplight is built with Rust. Install it with rustup first.");
    process.exit(1);
  }
  const libraries = output("rustc", "--print", "target-libdir", "--target", WASM_TARGET);
  if (!libraries || !existsSync(libraries)) run("rustup", "target", "add", WASM_TARGET);
}

export function findProgram(...names: string[]): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function findChromium(): string | undefined {
  const onPath = findProgram("chromium", "chromium-browser", "google-chrome");
  return process.env.CHROMIUM ?? onPath ?? [chromium.executablePath()].find(existsSync);
}

export function installChromium(): void {
  if (findChromium()) return;
  if (process.getuid?.() === 0 && findProgram("apt-get")) {
    run("apt-get", "update", "-qq");
    run("apt-get", "install", "-qq", "--no-install-recommends", "chromium", "fonts-dejavu-core");
  } else {
    run("node", "node_modules/playwright-core/cli.js", "install", "chromium");
  }
}
