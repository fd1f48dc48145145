// Z3 as a child process for native tests: `node --import tsx www/z3/pipe.ts`.
// Scripts on stdin and answers on stdout each end with a NUL byte.

import { readSync } from "node:fs";
import { startZ3 } from "./bridge.ts";
import { compileZ3, loadZ3Factory } from "./node.ts";

const STDIN = 0;

function* readScripts(): Generator<string> {
  const buffer = Buffer.alloc(1 << 16);
  const decoder = new TextDecoder();
  let unfinished = "";
  for (let length = readSync(STDIN, buffer); length > 0; length = readSync(STDIN, buffer)) {
    const scripts = decoder.decode(buffer.subarray(0, length), { stream: true }).split("\0");
    scripts[0] = unfinished + scripts[0];
    unfinished = scripts.pop() ?? "";
    yield* scripts;
  }
}

const evaluate = await startZ3(loadZ3Factory(), await compileZ3());
for (const script of readScripts()) {
  await new Promise((written) => process.stdout.write(`${evaluate(script)}\0`, written));
}
