import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fragmentOf, newPage, openPage, replaceProgram, shareLink, verdictOf } from "./harness.ts";

function pair(name: string) {
  const read = (version: string) => readFileSync(`examples/equiv/${name}.${version}.c`, "utf8");
  return { "old.c": read("old"), "new.c": read("new") };
}

const PARTIAL = { partial: true, overflow: "wrap" };
const REORDERED = pair("04-reordered-writes");

test("a reordering shows where the streams part, and a schedule that tells", async (t) => {
  const page = await openPage(t, fragmentOf(REORDERED, PARTIAL));
  assert.equal(await verdictOf(page), "failed");
  await page.locator(".only-new").first().waitFor();

  await page.getByRole("button", { name: /^send/ }).click();
  const parting = await page.locator(".streams .parts").innerText();
  assert.match(parting, /W\(data = -?\d+\)\s+≠\s+W\(ready = 1\)/);
  assert.equal(await page.locator(".cm-line.parts-here").count(), 2);
  assert.match(await page.locator(".listing").last().innerText(), /W\(ready, 1\)\s+▸ W\(data/);

  await page.getByRole("slider").last().press("End");
  await page.getByRole("button", { name: "read data → 0" }).click();
  await page.locator(".lanes .now", { hasText: "read data → 0" }).waitFor();
  assert.deepEqual(await page.locator("th.lane").allInnerTexts(), ["run", "send", "receive"]);
});

test("a link carries both programs and the typed input", async (t) => {
  const page = await openPage(t, fragmentOf(REORDERED, PARTIAL, { tab: "outputs" }));
  await page.getByRole("textbox", { name: "message" }).fill("42");
  await page.locator(".outputs tr", { hasText: "received = 42" }).waitFor();

  const other = await newPage(t);
  await other.goto(await shareLink(page));
  assert.equal(await verdictOf(other), "failed");
  await other.locator(".outputs tr", { hasText: "received = 42" }).waitFor();
  assert.match(await other.locator(".outputs .lone").innerText(), /received = 0\s+no\s+yes/);

  await other.getByRole("textbox", { name: "message" }).fill("many");
  await other.getByText("is not a whole number").waitFor();
  await other.getByRole("button", { name: "Check the old version" }).click();
  await other.getByText("so it is not deterministic").waitFor();
  await other.locator(".outputs").waitFor();
});

test("the mapping names each pair's rule, and follows an edit", async (t) => {
  const files = pair("06-environment");
  const page = await openPage(t, fragmentOf(files, PARTIAL));
  assert.equal(await verdictOf(page), "verified");
  await page.getByRole("button", { name: /^display.*rule 2/ }).waitFor();

  await replaceProgram(page, files["new.c"]);
  await page.getByRole("button", { name: /^display.*unchanged/ }).waitFor();
  assert.equal(await page.locator(".only-old, .only-new").count(), 0);
});

test("a check of threads draws the schedule that fails", async (t) => {
  const text = readFileSync("examples/c/90-lost-update.c", "utf8");
  const page = await openPage(t, fragmentOf({ "count.c": text }));
  assert.equal(await verdictOf(page), "failed");
  await page.getByRole("button", { name: "read count → 0" }).nth(1).click();
  await page.locator(".lanes .now", { hasText: "read count → 0" }).waitFor();
  assert.deepEqual(await page.locator("th.lane").allInnerTexts(), ["main", "work 1", "work 2"]);
});
