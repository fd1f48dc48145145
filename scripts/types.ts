// Writes the TypeScript types of the values that Rust hands over.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";

const example = ["run", "--quiet", "--package", "heaplight-course", "--example", "types"];
const types = execFileSync("cargo", example, { stdio: ["ignore", "pipe", "inherit"] });
mkdirSync("www/generated", { recursive: true });
writeFileSync("www/generated/types.ts", types);
