import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test, { type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { fragmentOf, host, newPage, openPage, replaceProgram, verdictOf } from "./harness.ts";

const NEEDS_Z3 = "method m(n: Int) requires n > 1 { assert n * n > n }";
const FRAGMENT = fragmentOf({ "a.vpr": NEEDS_Z3 });

async function assertRecovers(page: Page, reason: RegExp): Promise<void> {
  assert.equal(await verdictOf(page), "unknown");
  assert.match(await page.locator("[data-verdict]").innerText(), reason);
  assert.equal(await page.locator(".cm-content").innerText(), NEEDS_Z3);
  await page.getByRole("button", { name: "Run again" }).click();
  assert.equal(await verdictOf(page), "verified");
}

/** Opens the page with some code run at the start of its first worker only. */
async function withFirstWorker(test: TestContext, code: string): Promise<Page> {
  let workers = 0;
  const site = await host(({ url = "" }, response, next) => {
    if (!url.includes("/browser-") || workers++ > 0) return next();
    response.writeHead(200, { "Content-Type": "text/javascript", "Cache-Control": "no-store" });
    response.end(`{${code}};${readFileSync(`dist${url}`)}`);
  });
  const page = await newPage(test);
  await page.goto(site + FRAGMENT);
  return page;
}

test("a download of Z3 that is cut off can be repeated, and then is not needed again", async (test) => {
  let downloads = 0;
  const site = await host(({ url = "" }, response, next) => {
    if (!url.endsWith(".bin") || downloads++ > 0) return next();
    response.end(readFileSync(`dist${url}`).subarray(0, 100_000));
  });
  const page = await newPage(test);
  await page.goto(site + FRAGMENT);
  await assertRecovers(page, /Z3 could not be loaded/);
  await page.reload();
  assert.equal(await verdictOf(page), "verified");
  assert.equal(downloads, 2);
});

test("Viper needs only the small module, and a failed download of the other can be repeated", async (test) => {
  let downloads = 0;
  const site = await host(({ url = "" }, response, next) =>
    url.includes("/heaplight_bg") && downloads++ === 0 ? response.writeHead(503).end() : next(),
  );
  const page = await newPage(test);
  await page.goto(site + FRAGMENT);
  assert.deepEqual([await verdictOf(page), downloads], ["verified", 0]);
  await page.goto(site + fragmentOf({ "a.vpr": NEEDS_Z3 }, { engine: "vcg" }));
  await page.getByText("The engine could not be loaded").waitFor();
  await assertRecovers(page, /Check the connection/);
});

test("Z3 starts in 256 MiB where more is refused", async (test) => {
  const refuse = `WebAssembly.Memory = class extends WebAssembly.Memory {
    constructor(size) { if (size.initial > 4096) throw new RangeError("refused"); super(size) } }`;
  assert.equal(await verdictOf(await withFirstWorker(test, refuse)), "verified");
});

test("when Z3 runs out of memory the verdict is unknown, and the next run works", async (test) => {
  const exhaust = `const encode = TextEncoder.prototype.encode;
    TextEncoder.prototype.encode = function (text) {
      return text.includes("check-sat") ? { length: 2 ** 31 - 99 } : encode.call(this, text) }`;
  await assertRecovers(await withFirstWorker(test, exhaust), /ran out of memory/);
});

test("a worker that cannot start is replaced", async (test) => {
  const page = await withFirstWorker(
    test,
    'WebAssembly.instantiate = () => Promise.reject("no memory")',
  );
  await assertRecovers(page, /crashed/);
});

test("after a crash in the middle of a run, the next run works", async (test) => {
  const page = await openPage(test, FRAGMENT);
  assert.equal(await verdictOf(page), "verified");
  await page.workers()[0]?.evaluate(`{
    const post = postMessage;
    postMessage = (notice) => { if (notice.kind === "position") throw "broken"; post(notice) } }`);
  await replaceProgram(page, "method m() { assert true }");
  assert.equal(await verdictOf(page), "unknown");
  await replaceProgram(page, NEEDS_Z3);
  assert.equal(await verdictOf(page), "verified");
});
