import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { methodsForZ3 } from "../../scripts/benchmark/inputs.ts";
import {
  fragmentOf,
  host,
  newPage,
  openPage,
  reachStep,
  replaceProgram,
  shareLink,
  site,
  stepOf,
  verdictOf,
} from "./harness.ts";

const SHARING = `// Größe 😀
field f: Int
method read(x: Ref) requires acc(x.f, 1/2) && x != null
method m(x: Ref, n: Int) requires acc(x.f) && n > 1 {
  read(x)
  assert n * 2 > n + 1
  x.f := 2
}`;

test("edit, verdict, step, share, and reopen at the same step", async (test) => {
  const page = await openPage(test);
  assert.equal(await verdictOf(page), "verified");
  await replaceProgram(page, SHARING);
  assert.equal(await verdictOf(page), "failed");
  assert.equal((await page.locator(".cm-lintRange-error").allTextContents()).join(""), "x.f := 2");
  assert.deepEqual(await page.locator(".member-mark").allTextContents(), ["✓", "✕"]);

  await page.locator(".cm-line", { hasText: /^ +read\(x\)/ }).click();
  await page.locator(".amount", { hasText: "1 →" }).waitFor();
  const call = await stepOf(page);
  await page.getByRole("button", { name: "Step into" }).click();
  await page.locator(`[role=slider]:not([aria-valuenow="${call}"])`).waitFor();
  await page.getByRole("button", { name: "Step out" }).click();
  await reachStep(page, call);

  await page.getByRole("button", { name: "Options" }).click();
  await page.getByLabel("Audit").check();
  await verdictOf(page);
  const other = await newPage(test);
  await other.goto(await shareLink(page));
  assert.equal(await verdictOf(other), "failed");
  await reachStep(other, call);
  await other.locator(".amount", { hasText: "1 →" }).waitFor();
  assert.equal(await other.getByLabel("Audit").isChecked(), true);

  await other.locator(".problem").click();
  await other.locator(".narration.failed", { hasText: "x.f" }).waitFor();
});

test("the step stays on its statement when lines are added above", async (test) => {
  const page = await openPage(test, fragmentOf({ "a.vpr": SHARING }));
  await verdictOf(page);
  await page.locator(".cm-line", { hasText: /^ +read\(x\)/ }).click();
  await page.locator(".amount", { hasText: "1 →" }).waitFor();
  const call = await stepOf(page);
  await page.keyboard.press("Home");
  await page.keyboard.insertText("var a: Int /* é */\n");
  await reachStep(page, call + 1);
  await page.locator(".amount", { hasText: "1 →" }).waitFor();
});

test("the keyboard steps and plays, and a question shows its SMT-LIB", async (test) => {
  const page = await openPage(
    test,
    fragmentOf({ "a.vpr": "method m(n: Int) {\nvar a: Int := n\nassert a + 2 > n\n}" }),
  );
  assert.equal(await verdictOf(page), "verified");
  await reachStep(page, 1);
  const last = Number(await page.getByRole("slider").getAttribute("aria-valuemax"));
  for (const [key, step] of [
    ["ArrowRight", 2],
    ["ArrowLeft", 1],
    ["End", last],
    ["Home", 1],
    ["Space", last],
  ] as const) {
    await page.keyboard.press(key);
    await reachStep(page, step);
  }
  await page.locator(".cm-line", { hasText: "assert" }).click();
  await page.getByRole("button", { name: "SMT-LIB" }).first().click();
  assert.match(await page.getByRole("dialog").locator("pre").innerText(), /check-sat/);
});

test("the tree shows a pruned branch with its reason", async (test) => {
  const program = "method m(n: Int) requires n > 0 { if (n < 0) { assert false } }";
  const page = await openPage(test, fragmentOf({ "a.vpr": program }, {}, { tab: "paths" }));
  assert.equal(await verdictOf(page), "verified");
  assert.notEqual(await page.locator(".path.pruned small").innerText(), "");
});

test("a run stopped inside one hard query keeps its steps", async (test) => {
  const page = await openPage(test, fragmentOf({ "a.vpr": SHARING }));
  assert.equal(await verdictOf(page), "failed");
  await replaceProgram(page, readFileSync("tests/fixtures/hard.vpr", "utf8"));
  // Z3 has loaded, and the steps before the query take a few milliseconds.
  await page.waitForTimeout(2500);
  await page.getByRole("button", { name: "Stop" }).click();
  assert.equal(await verdictOf(page), "unknown");
  assert.match(await page.locator("[data-verdict]").innerText(), /You stopped the run/);
  assert.equal(await page.locator(".member-mark").last().innerText(), "?");

  await page.locator(".narration", { hasText: "easy" }).waitFor();
  await page.getByRole("slider").press("End");
  await page.locator(".narration", { hasText: "hard" }).waitFor();

  await replaceProgram(page, SHARING);
  assert.equal(await verdictOf(page), "failed");
});

test("the first example needs no Z3, and a later program waits for it", async (test) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const page = await newPage(test);
  await page.goto(
    await host((request, _, next) =>
      request.url?.endsWith(".bin") ? void released.then(next) : next(),
    ),
  );
  assert.equal(await verdictOf(page), "verified");
  await page.getByRole("button", { name: "Step forward" }).click();
  await page.locator(".chunk", { hasText: "balance" }).first().waitFor();

  await replaceProgram(page, SHARING);
  await page.getByText("Waiting for Z3").waitFor();
  release();
  assert.equal(await verdictOf(page), "failed");
});

test("markup stays text, and no other host is asked for anything", async (test) => {
  const markup = "<img src=x onerror=alert(1)>";
  const page = await newPage(test);
  const requested: string[] = [];
  page.context().on("request", (request) => requested.push(request.url()));
  await page.goto(
    site + fragmentOf({ [`${markup}.vpr`]: `import "${markup}"` }, {}, { tab: markup }),
  );
  assert.equal(await verdictOf(page), "rejected");
  assert.match(await page.locator(".problem").innerText(), /<img src=x/);
  assert.equal(await page.locator("main img").count(), 0);
  assert.deepEqual(
    requested.filter((url) => !url.startsWith(site)),
    [],
  );
});

test("the browser's stack holds 150 levels of each language", async (test) => {
  const nested = `${"f(".repeat(150)}x${")".repeat(150)}`;
  for (const [name, text] of Object.entries({
    "a.vpr": `function f(x: Int): Int method m(x: Int) { var y: Int := ${nested} }`,
    "a.chalice": `class C { function f(x: int): int { x } method m(x: int) { var y := ${nested} } }`,
    "a.c": `int f(int x) { return x; } int main() { int x = 1; if (${nested} != 1) reach_error(); }`,
  })) {
    assert.equal(await verdictOf(await openPage(test, fragmentOf({ [name]: text }))), "verified");
  }
});

test("an edit to one of many methods gives the verdict and the steps of a fresh run", async (test) => {
  const text = methodsForZ3(120);
  const page = await openPage(test, fragmentOf({ "a.vpr": text }));
  assert.equal(await verdictOf(page), "verified");
  const faulty = text.replace("{ x.f := x.f + n * n + 1}", "{ x.f := x.f + 1; x.f := 0 }");
  await replaceProgram(page, faulty);
  assert.equal(await verdictOf(page), "failed");
  const fresh = await openPage(test, fragmentOf({ "a.vpr": faulty }));
  const ends = [];
  for (const each of [page, fresh]) {
    await each.getByText("119 of 120 proved").waitFor();
    await each.getByRole("slider").press("End");
    await each.locator(".narration-place", { hasText: "m119" }).waitFor();
    ends.push([await stepOf(each), await each.locator(".state").textContent()]);
  }
  assert.deepEqual(ends[0], ends[1]);
});

test("nesting beyond the browser's stack is named, and spoils no later run", async (test) => {
  const nested = (depth: number) =>
    `method m(x: Int) { assert ${"(".repeat(depth)}x${")".repeat(depth)} == x }`;
  const page = await openPage(test, fragmentOf({ "a.vpr": nested(990) }));
  assert.match(await page.locator("[data-verdict]").innerText(), /^Verified|nested too deeply/);
  await replaceProgram(page, nested(100));
  assert.equal(await verdictOf(page), "verified");
});
