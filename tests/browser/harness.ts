// Serves `dist/` as a plain static host would, under a path prefix, and drives a real browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { after, type TestContext } from "node:test";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import sirv from "sirv";
import { completeOptions, encodeLink, initSync } from "../../pkg/heaplight.js";
import { findChromium } from "../../scripts/tools.ts";
import type { Link } from "../../www/generated/types.ts";

const PREFIX = "/courses/verification";

initSync({ module: readFileSync("pkg/heaplight_bg.wasm") });

/** Starts a server on loopback for the rest of the test file, and returns its origin. */
export async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** `intercept` may answer a request itself, or pass it on by calling `next`. */
export async function host(
  intercept = (...[, , next]: [...Parameters<RequestListener>, next: () => void]) => next(),
): Promise<string> {
  const files = sirv("dist", { dev: true });
  const origin = await listen((request, response) => {
    if (!request.url?.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
    request.url = request.url.slice(PREFIX.length);
    return intercept(request, response, () => files(request, response));
  });
  return `${origin}${PREFIX}/`;
}

export const site = await host();

const browser = await chromium.launch({ executablePath: findChromium() });
after(() => browser.close());

/** A page in a profile of its own. An uncaught error or a policy violation fails the test. */
export async function newPage(test: TestContext, options?: BrowserContextOptions): Promise<Page> {
  const viewport = { width: 1366, height: 768 };
  const context = await browser.newContext({ viewport, serviceWorkers: "block", ...options });
  context.setDefaultTimeout(60_000);
  const errors: string[] = [];
  context.on("weberror", (error) => errors.push(String(error.error().stack)));
  context.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) errors.push(message.text());
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return context.newPage();
}

/** The fragment, with its `#`, that opens these files. */
export function fragmentOf(files: Record<string, string>, options = {}, view: Link["view"] = {}) {
  const programs = Object.entries(files).map(([name, text]) => ({ name, text }));
  const request = { programs, library: [], options: completeOptions(options), choices: [] };
  return `#${encodeLink({ request, step: null, view })}`;
}

export async function openPage(test: TestContext, fragment = "", options?: BrowserContextOptions) {
  const page = await newPage(test, options);
  await page.goto(site + fragment);
  return page;
}

/** Waits for the run to finish. */
export function verdictOf(page: Pick<Page, "locator">): Promise<string | null> {
  return page.locator("[data-verdict]").getAttribute("data-verdict");
}

/** Waits until the timeline is at a step, counted from 1. */
export function reachStep(page: Pick<Page, "locator">, step: number): Promise<void> {
  return page.locator(`[role=slider][aria-valuenow="${step}"]`).first().waitFor();
}

export async function stepOf(page: Page): Promise<number> {
  return Number(await page.getByRole("slider").last().getAttribute("aria-valuenow"));
}

export async function replaceProgram(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Program", exact: true }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function shareLink(page: Page): Promise<string> {
  await page.getByRole("button", { name: "Share" }).click();
  const address = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  await page.keyboard.press("Escape");
  return address;
}
