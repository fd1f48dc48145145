import assert from "node:assert/strict";
import test from "node:test";
import { fragmentOf, openPage, verdictOf } from "./harness.ts";

const PROGRAM = `function half(n: Int): Int
  requires n >= 0
{ n / 2 }

method m(count: Int) returns (n: Int)
  requires count > 0
{
  n := half(count)
}`;

test("the editor shows a contract, renames, completes and indents", async (t) => {
  const page = await openPage(t, fragmentOf({ "a.vpr": PROGRAM }));
  await verdictOf(page);
  const editor = page.getByRole("textbox", { name: "Program", exact: true });
  const box = await editor.locator(".cm-line", { hasText: "n := half" }).boundingBox();
  const [x, y] = [(box?.x ?? 0) + 85, (box?.y ?? 0) + 8];
  const card = page.locator(".name-card");
  for (let turn = 0; !(await card.isVisible()); turn++) {
    assert.ok(turn < 60, "no card appeared");
    await page.mouse.move(x + (turn % 2), y);
    await page.waitForTimeout(500);
  }
  assert.match(await card.innerText(), /function half\(n: Int\): Int\s+requires n >= 0/);

  await page.mouse.click(x, y);
  await page.keyboard.press("F2");
  await page.getByRole("textbox", { name: "Rename half to" }).fill("halved");
  await page.keyboard.press("Enter");
  await editor.getByText("halved(count)").waitFor();
  assert.equal(await verdictOf(page), "verified");

  await page.keyboard.press("End");
  await page.keyboard.type("\nassert cou");
  await page.getByRole("option", { name: /count: Int/ }).click();
  const line = editor.locator(".cm-line", { hasText: "assert count" });
  assert.equal(await line.textContent(), "  assert count");
});

test("a phone shows one pane at a time, and nothing overflows", async (t) => {
  const fragment = fragmentOf({ "a.vpr": PROGRAM }, {}, { lesson: "lists" });
  const page = await openPage(t, fragment, { viewport: { width: 360, height: 720 } });
  await verdictOf(page);
  assert.ok(((await page.locator(".editor-text").boundingBox())?.height ?? 0) > 300);
  for (const name of ["Lesson", "Proof"]) {
    await page.getByRole("navigation", { name: "Panes" }).getByRole("button", { name }).click();
    await page.locator(`.card[aria-label=${name}]`).waitFor();
    assert.equal(await page.locator(".editor-text").isVisible(), false);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  }
});
