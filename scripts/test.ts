// Everything that `npm test` checks, once the project is built.

import { readdirSync } from "node:fs";
import { output, run } from "./shell.ts";
import { installChromium, WASM_TARGET } from "./tools.ts";

if (!output("cargo", "fmt", "--version") || !output("cargo", "clippy", "--version")) {
  run("rustup", "component", "add", "rustfmt", "clippy");
}
run("cargo", "fmt", "--check");
run("cargo", "clippy", "--workspace", "--all-targets", "--", "-D", "warnings");
run(
  "cargo",
  "clippy",
  "--package",
  "heaplight-wasm",
  "--target",
  WASM_TARGET,
  "--",
  "-D",
  "warnings",
);
run("cargo", "test", "--workspace");
await import("./types.ts");
run("npm", "run", "--silent", "lint");

installChromium();
const files = readdirSync("tests", { recursive: true, encoding: "utf8" });
const tests = files.filter((file) => file.endsWith(".test.ts")).map((file) => `tests/${file}`);
run("node", "--import", "tsx", "--test", "--test-reporter=spec", ...tests.sort());
