import assert from "node:assert/strict";
import { test } from "node:test";
import { fragmentOf, openPage, reachStep, replaceProgram, verdictOf } from "./harness.ts";

const program = (step: string) => `field count: Int
method fill(x: Ref, n: Int)
  requires acc(x.count) && n >= 0
  ensures acc(x.count) && x.count == n
{
  x.count := 0
  while (x.count < n) invariant acc(x.count) { x.count := x.count + ${step} }
}`;

test("a bug is told with its input, and its run plays on the timeline", async (t) => {
  const page = await openPage(t, fragmentOf({ "a.vpr": program("2") }));
  assert.equal(await verdictOf(page), "failed");
  const told = await page.locator("[data-diagnosis=run]").innerText();
  assert.match(told, /This is a bug: with n = 1, the claim x\.count == n is false/);
  await page.getByRole("button", { name: "Show the run" }).click();
  await page.getByText("Start in a state that meets the precondition.").waitFor();
  await page.getByRole("slider", { name: "Step" }).press("End");
  await reachStep(page, 8);
  assert.match(await page.locator(".need-failed").innerText(), /x\.count == n/);

  await replaceProgram(page, program("1"));
  assert.match(await page.locator("[data-diagnosis=proof]").innerText(), /may be right/);
  assert.equal(await page.getByRole("tab", { name: "Failing run" }).count(), 0);
});
