import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { fragmentOf, openPage, verdictOf } from "./harness.ts";

function openExample(t: TestContext, name: string, tab: string): Promise<Page> {
  const text = readFileSync(`examples/chalice/${name}.chalice`, "utf8");
  return openPage(t, fragmentOf({ "example.chalice": text }, {}, { tab }));
}

/** Steps forward until the narration says this, and gives the sentences on the way. */
async function stepUntil(page: Page, words: string): Promise<string[]> {
  const sentences: string[] = [];
  const narration = page.locator(".narration");
  while (!sentences.at(-1)?.includes(words)) {
    const before = await narration.textContent();
    await page.getByRole("slider").last().press("ArrowRight");
    await page.waitForFunction(
      (text) => document.querySelector(".narration")?.textContent !== text,
      before,
    );
    sentences.push((await narration.textContent()) ?? "");
  }
  return sentences;
}

const panel = (page: Page, name: string) => page.getByRole("region", { name });

test("a permission goes to a forked thread, and comes back at the join", async (t) => {
  const page = await openExample(t, "01-fork-join", "threads");
  assert.equal(await verdictOf(page), "verified");
  const sentences = await stepUntil(page, "Start a new thread");
  await panel(page, "Other threads").locator(".given", { hasText: "ann₀.balance 100%" }).waitFor();
  sentences.push(...(await stepUntil(page, "Wait for the thread")));
  await panel(page, "Other threads").locator(".taken", { hasText: "ann₀.balance 100%" }).waitFor();
  assert.doesNotMatch(sentences.join("\n"), /\$|#|inhale|exhale/);
});

test("a deadlock shows the lock that is held and the levels that are not ordered", async (t) => {
  const page = await openExample(t, "04-deadlock", "threads");
  assert.equal(await verdictOf(page), "failed");
  await stepUntil(page, "might deadlock");
  await panel(page, "Locks held").getByText("this₀").waitFor();
  await page.locator(".unordered.failed", { hasText: /this₀.*other₀/ }).waitFor();
});

test("a debt is shown until a message pays it", async (t) => {
  const page = await openExample(t, "05-channel", "threads");
  assert.equal(await verdictOf(page), "verified");
  await stepUntil(page, "Create an object");
  await panel(page, "Credits and debts").getByText("must send").waitFor();
  await stepUntil(page, "Send a message");
  await panel(page, "Credits and debts").getByText("None.").waitFor();
  await panel(page, "Channels").locator(".given", { hasText: "grams" }).waitFor();
});

test("each technique is run with and without, and can be switched", async (t) => {
  const page = await openExample(t, "07-techniques", "techniques");
  assert.equal(await verdictOf(page), "verified");
  const rows = (name: string) => page.locator(".techniques tbody", { hasText: name }).locator("tr");
  await rows("Heap compression").last().locator(".badge.failed").waitFor();
  await rows("Heap compression").first().locator(".badge.verified").waitFor();
  const [withChunks, without] = await rows("Conditional chunks")
    .locator("td:nth-of-type(2)")
    .allInnerTexts();
  assert(Number(withChunks) < Number(without));
  await page.locator(".techniques").getByLabel("Object disjointness").uncheck();
  await page.locator('[data-verdict="failed"]').waitFor();
});
