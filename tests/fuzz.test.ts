// Damaged programs and links, through the wasm build: front ends, engines and views. Any verdict
// will do, but no panic, hang or internal fault. `HEAPLIGHT_PROGRAMS` sets how many are tried.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { deflateSync, inflateSync } from "node:zlib";
import { completeOptions, decodeLink, highlight, initSync, Verifier } from "../pkg/heaplight.js";
import { damage } from "../scripts/hunt/damage.ts";
import { FAULTS } from "../scripts/hunt/faults.ts";
import { Dice, seedPrograms } from "../scripts/hunt/programs.ts";
import type { EngineQuery, Program, Request } from "../www/generated/types.ts";
import { startZ3 } from "../www/z3/bridge.ts";
import { compileZ3, loadZ3Factory } from "../www/z3/node.ts";

const COUNT = Number(process.env.HEAPLIGHT_PROGRAMS ?? 250);
const FIRST = Number(process.env.HEAPLIGHT_SEED ?? 0);

initSync({ module: readFileSync("pkg/heaplight_bg.wasm") });
const z3 = await startZ3(loadZ3Factory(), await compileZ3());
let questionsLeft = 0;
const verifier = new Verifier({
  evaluate(script) {
    if (questionsLeft-- <= 0) throw "stopped";
    return z3(script.replace(/(?<=:rlimit )\d+/g, "20000"));
  },
});

function viewsOf(step: number): EngineQuery[] {
  return [
    ...["step", "picture", "outline", "explanation", "support", "threads"].map((view) => ({
      symex: { [view]: step },
    })),
    ...["step", "graph", "automaton", "run"].map((view) => ({ cegar: { [view]: step } })),
    { symex: "paths" },
    { vcg: { step } },
    { cegar: "result" },
    { equiv: { step } },
    { equiv: "overview" },
  ] as EngineQuery[];
}

/** Tells whether the program was accepted. */
function exercise(request: Request, dice: Dice): boolean {
  for (const { name, text } of request.programs) highlight(name, text);
  questionsLeft = 12;
  verifier.start(request, true);
  verifier.advance(Infinity, request.programs[0]?.name.endsWith(".c") ? 6 : 400);
  const { outcome, steps } = verifier.status();
  assert.doesNotMatch(outcome.reason ?? "", /solver failed/);
  verifier.excerpts(false);
  questionsLeft = 4;
  const step = verifier.navigate({ diagnostic: 0 })?.id ?? dice.below(steps);
  if (steps > 0) for (const query of viewsOf(step)) verifier.inspect(query);
  return outcome.verdict !== "rejected";
}

for (const [language, ending] of Object.entries({
  Viper: /\.(vpr|sil)$/,
  Chalice: /\.chalice$/,
  C: /\.c$/,
})) {
  test(`damaged ${language} is refused or verified without a fault`, (test) => {
    const seeds = seedPrograms(ending);
    let accepted = 0;
    for (let seed = FIRST; seed < FIRST + COUNT; seed++) {
      const dice = new Dice(seed);
      const original = dice.pick(seeds);
      const text = damage(original.text, dice.pick(seeds).text, dice);
      const programs: Program[] = [{ name: original.name, text }];
      if (original.name.endsWith(".new.c")) programs.unshift(original);
      const options = completeOptions({ engine: dice.pick(["symex", "symex", "vcg"]) });
      try {
        accepted += Number(exercise({ programs, library: [], options, choices: [] }, dice));
      } catch (cause) {
        throw new Error(`seed ${seed}, from ${original.name}:\n${text}`, { cause });
      }
    }
    test.diagnostic(`${accepted} of ${COUNT} were accepted`);
    assert.ok(accepted > COUNT / 10 && accepted < COUNT);
  });
}

test("a link with damaged content is refused, or opens without a fault", (test) => {
  const frozen: { fragment: string }[] = JSON.parse(
    readFileSync("tests/fixtures/links.json", "utf8"),
  );
  const contents = frozen.map(({ fragment }) =>
    String(inflateSync(Buffer.from(fragment.slice(3), "base64url"))),
  );
  let opened = 0;
  for (let seed = FIRST; seed < FIRST + COUNT; seed++) {
    const dice = new Dice(seed);
    const content = damage(dice.pick(contents), dice.pick(contents), dice);
    let link: ReturnType<typeof decodeLink>;
    try {
      link = decodeLink(`v1.${deflateSync(content).toString("base64url")}`);
    } catch (error) {
      assert.match(String(error), /This link is damaged/, content);
      continue;
    }
    exercise(link.request, dice);
    if (link.step) verifier.navigate({ named: link.step });
    opened++;
  }
  test.diagnostic(`${opened} of ${COUNT} opened`);
  assert.ok(opened > 0);
});

test("each fault that the hunt plants has its one place in the code", () => {
  for (const { file, right } of FAULTS)
    assert.equal(readFileSync(file, "utf8").split(right).length, 2, right);
});
