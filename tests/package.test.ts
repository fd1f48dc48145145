import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { scratch, write } from "./command.ts";

const npm = (cwd: string, ...args: string[]) =>
  execFileSync("npm", args, { cwd, encoding: "utf8" });

test("installed from npm's archive, the command checks and serves", async (test) => {
  // Packing a copy without `prepare` uses the build under test instead of making another.
  const source = join(scratch, "source");
  const { scripts, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const part of manifest.files) cpSync(part, join(source, part), { recursive: true });
  write("source/package.json", JSON.stringify(manifest));
  const archive = join(source, npm(source, "pack", "--silent").trim());
  write("package.json", "{}");
  npm(scratch, "install", "--prefer-offline", "--no-audit", "--no-fund", archive);

  const command = join(scratch, "node_modules/.bin/heaplight");
  const example = "node_modules/heaplight/examples/viper/06-branches.vpr";
  const printed = execFileSync(command, ["check", example], { cwd: scratch, encoding: "utf8" });
  assert.match(printed, /: verified/);

  const server = spawn(command, ["serve", "--port", "0"], { cwd: scratch });
  test.after(() => server.kill());
  const [address = ""] = /http:\S+/.exec(String(await once(server.stdout, "data"))) ?? [];
  assert.match(address, /^http:\/\/127\.0\.0\.1:/);
  assert.match(await (await fetch(address)).text(), /<title>Heaplight/);
});
