// Installs the tools that a machine with only rustup and Node lacks.

import { existsSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { chromium } from "playwright-core";
import { output, run } from "./shell.ts";

export const WASM_TARGET = "wasm32-unknown-unknown";

/** Tools go here, so that they replace none of the user's own. */
const TOOLS = resolve("target/tools");

export function installBuildTools(): void {
  if (!output("cargo", "--version")) {
    console.error("Heaplight is built with Rust. Install it with rustup first.");
    process.exit(1);
  }
  const libraries = output("rustc", "--print", "target-libdir", "--target", WASM_TARGET);
  if (!libraries || !existsSync(libraries)) run("rustup", "target", "add", WASM_TARGET);

  process.env.PATH = join(TOOLS, "bin") + delimiter + process.env.PATH;
  const lock = readFileSync("Cargo.lock", "utf8");
  const bindgen = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(lock)?.[1];
  if (output("wasm-bindgen", "--version") !== `wasm-bindgen ${bindgen}`) {
    installCrate(`wasm-bindgen-cli@${bindgen}`, "wasm-bindgen");
  }
}

function installCrate(crate: string, binary: string): void {
  run("cargo", "install", "--locked", "--root", TOOLS, "--bin", binary, crate);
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
