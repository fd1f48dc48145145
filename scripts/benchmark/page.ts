import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { chromium, type Page } from "playwright-core";
import { completeOptions, encodeLink, initSync, readLesson } from "../../pkg/heaplight.js";
import type { Program } from "../../www/generated/types.ts";
import { readExamples } from "../examples.ts";
import { findChromium } from "../tools.ts";
import { isWanted, percentile, print } from "./figures.ts";
import { methodsForZ3, statements } from "./inputs.ts";

const TYPES: Record<string, string> = {
  html: "text/html",
  js: "text/javascript",
  css: "text/css",
  svg: "image/svg+xml",
};
const TEN_MEGABITS = {
  offline: false,
  latency: 20,
  downloadThroughput: 1.25e6,
  uploadThroughput: 1.25e6,
};

/** What has been sent, by path, compressed as a static host would. */
const sent = new Map<string, Buffer>();
const server = createServer(({ url = "" }, response) => {
  const path = url === "/" ? "/index.html" : url;
  const isPacked = path.endsWith(".bin");
  const body =
    sent.get(path) ??
    (isPacked ? readFileSync(`dist${path}`) : gzipSync(readFileSync(`dist${path}`)));
  sent.set(path, body);
  response.setHeader(
    "Content-Type",
    TYPES[path.split(".").pop() ?? ""] ?? "application/octet-stream",
  );
  response.setHeader("Content-Encoding", isPacked ? "identity" : "gzip").end(body);
});
await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

initSync({ module: readFileSync("pkg/heaplight_bg.wasm") });
const browser = await chromium.launch({ executablePath: findChromium() });
const newPage = () => browser.newPage({ serviceWorkers: "block" });
const finished = (page: Page) => page.locator("[data-verdict]").waitFor({ timeout: 120_000 });
const spread = (times: number[]) =>
  [0.5, 0.95].map((share) => `${percentile(times, share).toFixed(1)} ms`).join(", ");

let latestNumber = 1000;

async function open(page: Page, programs: Program[], options: object = {}): Promise<void> {
  const request = { programs, library: [], options: completeOptions(options), choices: [] };
  await page.goto(`${site}#${encodeLink({ request, step: null, view: {} })}`);
  await page.waitForTimeout(100);
  await finished(page);
}

/** Code for the time from an action until an element is back in the document, or has changed. */
function timer(action: string, selector: string): string {
  return `new Promise((done) => {
    const [before, start] = [document.querySelector("${selector}"), performance.now()];
    let hasLeft = false;
    const observer = new MutationObserver(() => {
      const now = document.querySelector("${selector}");
      hasLeft ||= now !== before;
      if (!hasLeft || !now) return;
      observer.disconnect();
      document.body.offsetHeight;
      done(performance.now() - start);
    });
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    ${action};
  })`;
}

function timeUntil(page: Page, action: string, selector: string): Promise<number> {
  return page.evaluate(timer(action, selector));
}

function timeTyping(page: Page, text: string): Promise<number> {
  const action = `document.execCommand("insertText", false, ${JSON.stringify(text)})`;
  return timeUntil(page, action, "[data-verdict]");
}

/** Puts a new number before the text's last character each time, so that no run is a repeat. */
async function timeEdits(page: Page, count: number, pause = 0): Promise<number[]> {
  const times = [];
  while (times.length < count) {
    await page.locator(".cm-content").press("ControlOrMeta+End");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("ControlOrMeta+Shift+ArrowLeft");
    await page.waitForTimeout(pause);
    times.push(await timeTyping(page, `${++latestNumber}`));
  }
  return times;
}

/** The resident memory of the browser's largest renderer after a collection, on Linux. */
async function megabytes(page: Page): Promise<string> {
  if (process.platform !== "linux") return "?";
  await page.requestGC();
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const sizes = processInfo
    .filter(({ type }) => type === "renderer")
    .map(({ id }) =>
      Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]),
    );
  return `${Math.round(Math.max(...sizes) / 1000)} MB`;
}

async function firstVisit(): Promise<void> {
  // An earlier visit has the server compress its files.
  for (const isTimed of [false, true]) {
    const page = await newPage();
    const session = await page.context().newCDPSession(page);
    if (isTimed) await session.send("Network.emulateNetworkConditions", TEN_MEGABITS);
    await page.goto(site, { waitUntil: "commit" });
    const time = await page.waitForFunction(
      () => document.querySelector("[data-verdict]") && performance.now(),
    );
    if (isTimed)
      print(
        "first visit at 10 Mbit/s, to the verdict",
        `${Math.round(Number(await time.jsonValue()))} ms`,
      );
    await page.waitForResponse(/\.bin$/);
    await page.close();
  }
  const size = (isZ3: boolean) => {
    const bodies = [...sent].filter(([path]) => path.includes("/z3-") === isZ3);
    return `${(bodies.reduce((sum, [, body]) => sum + body.length, 0) / 1e6).toFixed(2)} MB`;
  };
  print("download with gzip: before Z3, Z3", `${size(false)}, ${size(true)}`);
}

/** Each program is pasted into an empty editor, which is the worst edit: nothing of it is cached. */
async function lessons(page: Page): Promise<void> {
  for (const { programs, options, expected } of readExamples()) {
    if (expected !== "unknown") await open(page, programs, options);
  }
  const listings = readdirSync("examples/lessons")
    .flatMap((name) => readLesson(readFileSync(`examples/lessons/${name}`, "utf8")).blocks)
    .flatMap((block) =>
      "listing" in block && block.listing.expected !== "unknown" ? [block.listing] : [],
    );
  const times = [];
  for (const { request } of listings) {
    const { name = "", text = "" } = request.programs.at(-1) ?? {};
    await open(page, request.programs.with(-1, { name, text: "" }), request.options);
    await page.locator(".cm-content").last().focus();
    const paste = `const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", ${JSON.stringify(text)});
      document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }))`;
    times.push(await timeUntil(page, paste, "[data-verdict]"));
  }
  print(`edit to verdict, ${times.length} programs of the lessons: p50, p95`, spread(times));
}

async function oneOfMany(page: Page): Promise<void> {
  await open(page, [{ name: "a.vpr", text: methodsForZ3(200) }]);
  for (const pause of [100, 400]) {
    const times = await timeEdits(page, 20, pause);
    print(`edit to verdict, one of 200 methods, ${pause} ms apart: p50, p95`, spread(times));
  }
}

async function manyRuns(page: Page): Promise<void> {
  await open(page, [{ name: "a.vpr", text: methodsForZ3(1) }]);
  await timeEdits(page, 1);
  const retype = `getSelection().modify("extend", "backward", "word");
    document.execCommand("insertText", false, String(number))`;
  const sizes = [];
  for (const runs of [100, 900, 2000, 2000]) {
    // The loop runs in the page, as the tab keeps some memory for each call that it gets.
    const numbers = `let number = ${latestNumber + 1}; number <= ${latestNumber + runs}; number++`;
    await page.evaluate(
      `(async () => { for (${numbers}) await ${timer(retype, "[data-verdict]")} })()`,
    );
    latestNumber += runs;
    sizes.push(await megabytes(page));
  }
  print("memory after 100, 1,000, 3,000 and 5,000 runs with Z3", sizes.join(", "));
}

async function longTrace(page: Page): Promise<void> {
  await open(page, [{ name: "a.vpr", text: statements(100_000) }]);
  await page.locator(".state").waitFor();
  const steps = await page.getByRole("slider").getAttribute("aria-valuemax");
  const press = (key: string) =>
    timeUntil(
      page,
      `document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "${key}", bubbles: true }))`,
      ".state",
    );
  const [jumps, moves] = [[], []] as [number[], number[]];
  for (let round = 0; round < 20; round++) {
    jumps.push(await press("End"));
    moves.push(await press("ArrowLeft"), await press("ArrowRight"));
    jumps.push(await press("Home"));
  }
  print(`a trace of ${steps} steps, one step: p50, p95`, spread(moves));
  print("the same, a jump: p50, p95", spread(jumps));
  print("the same, memory", await megabytes(page));
}

try {
  if (isWanted("visit")) await firstVisit();
  for (const [name, measure] of Object.entries({
    lessons,
    edit: oneOfMany,
    runs: manyRuns,
    trace: longTrace,
  })) {
    if (!isWanted(name)) continue;
    const page = await newPage();
    await measure(page);
    await page.close();
  }
} finally {
  await browser.close();
  server.close();
}
