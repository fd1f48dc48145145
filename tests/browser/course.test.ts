import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { fragmentOf, openPage, replaceProgram, verdictOf } from "./harness.ts";

const FOLDED = `field f: Int
predicate cell(x: Ref) { acc(x.f) }
method m(x: Ref)
  requires cell(x)
  ensures cell(x)
{
  x.f := 1
}
`;

function button(page: Page, name: string | RegExp) {
  return page.getByRole("button", { name });
}

async function saved(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path(), "utf8");
}

test("a lesson leads to its steps, refuses a cheat and accepts a solution", async (t) => {
  const page = await openPage(t);
  await button(page, "Lessons").click();
  await button(page, /^Points-to and ownership/).click();
  await button(page, /^chunk$/).hover();
  assert.match(await page.getByRole("tooltip").innerText(), /record of one permission/);

  await page.getByRole("link", { name: "gives it a chunk" }).click();
  await page.locator(".narration", { hasText: "Gain full permission" }).waitFor();
  assert.match(await saved(page, "Save as SVG"), /^<svg.*val ↦/s);

  await button(page, "Start the exercise").click();
  await page.locator("[data-exercise=open]").waitFor();
  const solution = (await page.locator(".lesson details pre").textContent()) ?? "";
  await replaceProgram(page, solution.replace(/requires acc\(x.val\)/, "$& && [false, true]"));
  await page.locator("[data-exercise=refused]").waitFor();
  assert.equal(await verdictOf(page), "verified");
  await replaceProgram(page, solution);
  await page.locator("[data-exercise=solved]").waitFor();
});

test("an error is explained, and its fix makes the program verify", async (t) => {
  const page = await openPage(t, fragmentOf({ "a.vpr": FOLDED }));
  await button(page, /Line 7/).click();
  await page.getByText("It is still folded in cell(x).").waitFor();
  await button(page, /Add unfold cell\(x\)/).click();
  await page.locator("[data-verdict=verified]").waitFor();

  await page.getByRole("tab", { name: "Outline" }).click();
  assert.match(await saved(page, "Text"), /x\.f := 1\n {2}\{ x\.f ↦ 1 \}/);
  assert.match(await saved(page, "LaTeX"), /\\mapsto/);
});

test("a state answers a question, and a vacuous proof gets a warning", async (t) => {
  const page = await openPage(t, fragmentOf({ "a.vpr": "method m(n: Int) requires n < n {}" }));
  await page.getByRole("list", { name: "Problems" }).getByText("contradictory").waitFor();
  await page.getByRole("textbox", { name: "An assertion" }).fill("n != 7");
  await page.getByRole("list", { name: "Values" }).getByText("n = 7").waitFor();
});

test("a program with a fixed line is shared as an exercise", async (t) => {
  const fragment = fragmentOf({ "a.vpr": "method m() { assert false }" });
  const page = await openPage(t, fragment, { permissions: ["clipboard-read", "clipboard-write"] });
  for (const action of ["Fix the selected lines", "Copy exercise link"]) {
    await button(page, "Share").click();
    await button(page, action).click();
  }
  await page.getByText("is on the clipboard").waitFor();
  const address = await page.evaluate(() => navigator.clipboard.readText());
  const student = await openPage(t, new URL(address).hash);
  await replaceProgram(student, "method m() { assert true }");
  await student.locator("[data-exercise=refused]", { hasText: "fixed region" }).waitFor();
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`a lesson, a picture and an explanation are accessible in the ${colorScheme} theme`, async (t) => {
    const fragment = fragmentOf({ "a.vpr": FOLDED }, {}, { lesson: "lists", tab: "heap" });
    const page = await openPage(t, fragment, { colorScheme, reducedMotion: "reduce" });
    await button(page, /Line 7/).click();
    await button(page, /Add unfold/).waitFor();
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
    const serious = violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    assert.deepEqual(
      serious.flatMap(({ nodes }) => nodes.map((node) => `${node.html}: ${node.failureSummary}`)),
      [],
    );
  });
}

test("an exercise in C is solved only if some run reaches its fixed code", async (t) => {
  const task =
    "int main() {\nint x = 0;\nwhile (x < 3) x++;\n// begin fixed\nif (x != 4) reach_error();\n}";
  const fragment = fragmentOf({ "a.c": task });
  const page = await openPage(t, fragmentOf({ "a.c": task }, {}, { exercise: fragment.slice(1) }));
  await page.locator("[data-exercise=open]").waitFor();
  await replaceProgram(page, task.replace("x++", "x = 0"));
  await page.locator("[data-exercise=refused]", { hasText: "not be shown to end" }).waitFor();
  await replaceProgram(page, task.replace("< 3", "< 4"));
  await page.locator("[data-exercise=solved]").waitFor();
});
