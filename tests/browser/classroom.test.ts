import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import test from "node:test";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { findProgram } from "../../scripts/tools.ts";
import { scratch } from "../command.ts";
import {
  fragmentOf,
  host,
  listen,
  newPage,
  openPage,
  reachStep,
  shareLink,
  stepOf,
  verdictOf,
} from "./harness.ts";

const PROGRAM = fragmentOf({
  "a.vpr": `// A comment
field f: Int
method m(x: Ref, n: Int) requires acc(x.f) && n > 1 {
  if (n * n > n) { exhale acc(x.f, 1/2) }
  x.f := 1
}`,
});

async function goToExhale(page: Page): Promise<number> {
  assert.equal(await verdictOf(page), "failed");
  await page.locator(".problem").click();
  await page.locator(".narration.failed").waitFor();
  await page.getByRole("button", { name: "Step back" }).click();
  await page.locator(".amount", { hasText: "1 →" }).waitFor();
  return stepOf(page);
}

test("the embed code works in a page of another origin", async (test) => {
  const page = await openPage(test, PROGRAM);
  const step = await goToExhale(page);
  await page.getByRole("button", { name: "Share" }).click();
  const code = await page.getByRole("textbox", { name: "Embed code" }).inputValue();
  await page.goto(
    await listen((_, response) => response.setHeader("Content-Type", "text/html").end(code)),
  );
  const frame = page.frameLocator("iframe");
  assert.equal(await verdictOf(frame), "failed");
  await reachStep(frame, step);
  await frame.getByRole("button", { name: "Open in full" }).waitFor();
});

test("after one visit the page works offline", async (test) => {
  let isOnline = true;
  const site = await host((request, _, next) => (isOnline ? next() : void request.destroy()));
  const page = await newPage(test, { serviceWorkers: "allow" });
  await page.goto(site + PROGRAM);
  assert.equal(await verdictOf(page), "failed");
  await page.evaluate("navigator.serviceWorker.ready.then(() => {})");
  isOnline = false;
  await page.reload();
  await goToExhale(page);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe-core finds nothing serious in the ${colorScheme} theme`, async (test) => {
    const page = await openPage(test, PROGRAM, { colorScheme, reducedMotion: "reduce" });
    await goToExhale(page);
    await page.evaluate(axe.source);
    const audit = async () => {
      const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
      const serious = violations.filter(
        ({ impact }) => impact === "serious" || impact === "critical",
      );
      assert.deepEqual(
        serious.flatMap(({ nodes }) => nodes.map((node) => `${node.html}: ${node.failureSummary}`)),
        [],
      );
    };
    const auditTabs = async () => {
      await page.getByRole("tab").first().waitFor();
      for (const tab of await page.getByRole("tab").all()) {
        await tab.click();
        await page.locator("[role=tabpanel] > *").first().waitFor();
        await audit();
      }
    };
    await auditTabs();
    for (const group of ["Abstraction refinement", "Equivalence"]) {
      await page.getByRole("button", { name: "Examples" }).click();
      await page
        .locator("dialog section", { hasText: group })
        .locator(".gallery-card")
        .first()
        .click();
      await verdictOf(page);
      await auditTabs();
    }
    for (const name of ["Examples", "Options", "Share", "Menu"]) {
      await page.getByRole("button", { name, exact: true }).click();
      await audit();
      await page.keyboard.press("Escape");
    }
  });
}

test("presentation mode and the theme last, and fit a tablet", async (test) => {
  const page = await openPage(test, "", { viewport: { width: 820, height: 1180 } });
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByLabel("Presentation mode").check();
  await page.getByLabel("Theme").selectOption("dark");
  await page.reload();
  await verdictOf(page);
  const look = await page.evaluate(() => {
    const { fontSize, colorScheme } = getComputedStyle(document.documentElement);
    return [Number.parseFloat(fontSize) > 18, colorScheme, document.documentElement.scrollWidth];
  });
  assert.deepEqual(look, [true, "dark", 820]);
});

const firefox = findProgram("firefox", "firefox-esr");

/** Playwright cannot drive a stock Firefox, so the page is served with a script that reports. */
const REPORTER = `const timer = setInterval(() => {
  const verdict = document.querySelector("[data-verdict]")?.dataset.verdict;
  const step = document.querySelector("[role=slider]")?.getAttribute("aria-valuenow");
  if (!verdict || !document.querySelector(".amount-taken")) return;
  clearInterval(timer);
  fetch("report?" + verdict + "," + step);
}, 200)`;

test("Firefox opens a link at the same step", {
  skip: !firefox,
  timeout: 180_000,
}, async (test) => {
  const page = await openPage(test, PROGRAM);
  const step = await goToExhale(page);
  const reports = new EventEmitter();
  const html = readFileSync("dist/index.html", "utf8").replace(
    "</body>",
    '<script src="reporter.js"></script>$&',
  );
  const site = await host(({ url = "" }, response, next) => {
    if (url === "/") response.setHeader("Content-Type", "text/html").end(html);
    else if (url === "/reporter.js")
      response.setHeader("Content-Type", "text/javascript").end(REPORTER);
    else if (url.startsWith("/report?")) response.end(() => reports.emit("report", url));
    else next();
  });
  const address = site + new URL(await shareLink(page)).hash;
  const browser = spawn(
    firefox ?? "",
    ["--headless", "--no-remote", "--profile", scratch, address],
    { stdio: "ignore" },
  );
  test.after(async () => {
    if (browser.kill()) await once(browser, "exit");
  });
  assert.deepEqual(await once(reports, "report"), [`/report?failed,${step}`]);
});
