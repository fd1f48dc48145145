import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import type { Page } from "playwright-core";
import { fragmentOf, newPage, openPage, replaceProgram, site, verdictOf } from "./harness.ts";

const shows = (page: Page, text: string) => page.locator(".cm-line", { hasText: text }).waitFor();

async function draftCount(page: Page, count: number): Promise<void> {
  await page.waitForFunction((count) => localStorage.length === count, count);
}

test("a draft survives a reload, and someone else's link", async (test) => {
  const page = await openPage(test);
  await replaceProgram(page, "method mine() {}");
  await page.reload();
  await shows(page, "mine");

  await page.goto(site + fragmentOf({ "theirs.vpr": "method theirs() {}" }));
  await shows(page, "theirs");
  await replaceProgram(page, "method changed() {}");
  await draftCount(page, 2);

  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("button", { name: /^transfer\.vpr/ }).click();
  await shows(page, "mine");
  await page.goBack();
  await shows(page, "changed");
});

test("two tabs that edit one draft both keep their text", async (test) => {
  const first = await openPage(test);
  await replaceProgram(first, "method common() {}");
  await draftCount(first, 1);
  const second = await first.context().newPage();
  await second.goto(site);
  await shows(second, "common");
  await Promise.all([
    replaceProgram(first, "method one() {}"),
    replaceProgram(second, "method two() {}"),
  ]);
  await draftCount(first, 2);
  const stored = await first.evaluate(() => Object.values(localStorage));
  assert.equal(new Set(stored.map((item) => item.split(" ")[1])).size, 2);
});

test("a draft of each frozen kind still opens", async (test) => {
  for (const { fragment, link } of JSON.parse(readFileSync("tests/fixtures/links.json", "utf8"))) {
    const localStorage = [{ name: "heaplight.draft.1", value: `1700000000000 ${fragment}` }];
    const storageState = { cookies: [], origins: [{ origin: new URL(site).origin, localStorage }] };
    const page = await openPage(test, "", { storageState });
    await shows(page, link.request.programs.at(-1).text.split("\n").at(-1));
    await page.close();
  }
});

test("a link that was cut off gets a message, and the page still works", async (test) => {
  const page = await openPage(test, fragmentOf({ "a.vpr": "method m() {}" }).slice(0, -9));
  assert.match(await page.getByRole("alert").innerText(), /damaged or was cut off/);
  assert.equal(await verdictOf(page), "verified");
});

test("without storage the user is told, and the address keeps the text", async (test) => {
  const page = await newPage(test);
  await page.addInitScript(`for (const name of ["localStorage", "sessionStorage", "caches"])
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError") } })`);
  await page.goto(site);
  await replaceProgram(page, "method mine(n: Int) { assert n * n > 4 }");
  assert.match(await page.getByRole("alert").innerText(), /Drafts cannot be kept/);
  await page.reload();
  await shows(page, "mine");
  assert.equal(await verdictOf(page), "failed");
});

test("a dropped file opens, and is saved again", async (test) => {
  const page = await openPage(test);
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["\uFEFF// é\r\nmethod m() { assert false }\r\n"], "Week1.VPR"));
    return transfer;
  });
  await page.locator(".cm-content").dispatchEvent("drop", { dataTransfer });
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "false");

  await page.getByRole("button", { name: "Menu" }).click();
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save as a file" }).click();
  const saved = await saving;
  assert.equal(saved.suggestedFilename(), "Week1.VPR");
  assert.equal(readFileSync(await saved.path(), "utf8"), "// é\nmethod m() { assert false }\n");
});
