import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { fragmentOf, newPage, openPage, shareLink, verdictOf } from "./harness.ts";

const ASSERTIONS = { properties: ["unreach-call"], overflow: "wrap" };

function openExample(t: TestContext, name: string, options: object, tab: string): Promise<Page> {
  const text = readFileSync(`examples/c/${name}.c`, "utf8");
  return openPage(t, fragmentOf({ "example.c": text }, { ...ASSERTIONS, ...options }, { tab }));
}

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test("the graph and the automaton follow the timeline to the error", async (t) => {
  const page = await openExample(t, "01-good-and-bad", { domain: "value" }, "graph");
  assert.equal(await verdictOf(page), "verified");
  await page.getByRole("img", { name: "Reachability graph: 1 state" }).waitFor();
  while (!(await button(page, "Show the prefixes").isVisible())) {
    const shown = await page.locator(".narration").textContent();
    await page.keyboard.press("ArrowRight");
    await page.waitForFunction(
      (shown) => document.querySelector(".narration")?.textContent !== shown,
      shown,
    );
  }
  await page
    .getByRole("img", { name: /^Automaton/ })
    .locator(".error-path")
    .first()
    .waitFor();
  await button(page, "Show the prefixes").click();
  await page.getByText("Selected: it has the best domain-type score").waitFor();
  assert.deepEqual(await page.locator(".prefixes s").allTextContents(), ["[sent >= 100000]"]);
  assert.equal(await page.locator(".prefixes .move.contradiction").count(), 2);
});

test("in a race the good strategy finishes while the bad one grows, until it is stopped", async (t) => {
  const page = await openExample(t, "01-good-and-bad", { domain: "value" }, "race");
  await button(page, "Start the race").click();
  const lane = (side: string) => page.getByRole("region", { name: `${side} lane` });
  await lane("left").getByText("verified").waitFor();
  await lane("right").locator(".fact", { hasText: "sent == 12" }).first().waitFor();
  await button(page, "Stop the race").click();
  await lane("right").getByText("stopped").waitFor();
  await lane("right").getByRole("button", { name: "Inspect" }).click();
  await page.getByText("Selected: it has the worst domain-type score").waitFor();
});

test("a chosen prefix is shared by link and reopened", async (t) => {
  const page = await openExample(t, "06-three-prefixes", { domain: "value" }, "refinement");
  await page.getByLabel("You choose").check();
  await button(page, "Choose prefix 1").click();
  await page.getByText("Refinement 2 of 2").or(page.getByText("Your choice")).first().waitFor();
  const address = await shareLink(page);

  const other = await newPage(t);
  await other.goto(address);
  await verdictOf(other);
  const previous = button(other, "Previous refinement");
  if (await previous.isEnabled()) await previous.click();
  await other.locator(".prefix.taken", { hasText: "Prefix 1" }).getByText("Your choice").waitFor();
  await other.getByRole("region", { name: "Precision after" }).getByText("+ round").waitFor();
});

test("a typed interpolant is checked, with a model where it fails, and then refines", async (t) => {
  const page = await openExample(t, "03-in-step", { domain: "predicate" }, "refinement");
  await page.getByLabel("You choose").check();
  const input = page.getByRole("textbox", { name: "Interpolant" });
  await input.fill("opened >= closed");
  const failure = page.locator(".typed .fails", { hasText: "contradict the rest" });
  await failure.getByText(/^opened = /).waitFor();
  assert.ok(await button(page, "Refine with it").isDisabled());
  await input.fill("opened - closed == 0");
  await button(page, "Refine with it").click();
  await page.locator("[data-verdict=verified]").waitFor();
});

test("the table lists every strategy and both oracles", async (t) => {
  const page = await openExample(t, "01-good-and-bad", { domain: "value" }, "strategies");
  await page.getByRole("row", { name: /Oracle, best verified 1/ }).waitFor();
  assert.equal(await page.locator(".strategies tbody tr").count(), 10);
  await page.getByRole("row", { name: /Oracle, worst/ }).waitFor();
});

test("a counterexample is stepped through with its values", async (t) => {
  const page = await openExample(t, "04-midpoint", {}, "result");
  assert.equal(await verdictOf(page), "failed");
  await page
    .getByRole("region", { name: "Values: main" })
    .getByText(/middle = -/)
    .waitFor();
  await button(page, "Step through it from the start").click();
  await page.getByRole("region", { name: "Values: main" }).waitFor({ state: "detached" });
});

test("a proof shows the invariant at its loop head", async (t) => {
  const page = await openExample(t, "02-lock", { domain: "value" }, "result");
  assert.equal(await page.locator(".invariant-case").textContent(), "locked == 0");
});

test("each check has a verdict, and one click makes integers unbounded", async (t) => {
  const page = await openExample(t, "08-visitors", { properties: [], overflow: null }, "result");
  assert.equal(await verdictOf(page), "failed");
  const checks = page.getByRole("list", { name: "Checks" });
  await checks.getByText("Assertions hold.").waitFor();
  await checks.getByText("Line 11 can overflow.").waitFor();
  await button(page, "Assume that integers are unbounded").click();
  await page.locator("[data-verdict=verified]").waitFor();
  await checks.getByText("Integers count as unbounded").waitFor();
  await page.getByRole("switch", { name: "Check overflow" }).click();
  await page.locator("[data-verdict=failed]").waitFor();
});

test("a bug names its inputs, says what to type, and can be saved as a harness", async (t) => {
  const text = `#include <stdio.h>
int main(void) {
  int a, b;
  char sign;
  if (scanf("%d %c %d", &a, &sign, &b) != 3 || a != 12) return 1;
  if (sign == '/') printf("%d\\n", a / b);
}`;
  const page = await openPage(t, fragmentOf({ "pocket.c": text }, {}, { tab: "result" }));
  assert.equal(await verdictOf(page), "failed");
  const inputs = page.locator(".run-inputs");
  await inputs.getByText("12/0").waitFor();
  assert.deepEqual(await inputs.locator("li code").allTextContents(), [
    "a = 12",
    "sign = '/'",
    "b = 0",
  ]);
  const saved = page.waitForEvent("download");
  await button(page, "Save a harness").click();
  assert.equal((await saved).suggestedFilename(), "pocket.harness.c");
  assert.match(readFileSync(await (await saved).path(), "utf8"), /"12\/0\\n"/);
});
