import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { strToU8, zipSync } from "fflate";
import type { Page } from "playwright-core";
import { heaplight, scratch, write } from "../command.ts";
import { host, newPage, openPage, replaceProgram, site, verdictOf } from "./harness.ts";

const SHEET = "examples/sheets/week-1.md";
const markdown = readFileSync(SHEET, "utf8");

function solution(name: string): string {
  return markdown.split(`file=${name} solution\n`)[1]?.split("```")[0] ?? "";
}

function button(page: Page, name: string | RegExp) {
  return page.getByRole("button", { name });
}

async function drop(page: Page, files: Record<string, string | Uint8Array>): Promise<void> {
  await verdictOf(page);
  const entries = Object.entries(files).map(([name, content]) => {
    return { name, bytes: [...(typeof content === "string" ? strToU8(content) : content)] };
  });
  const dataTransfer = await page.evaluateHandle((all) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of all) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, entries);
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

async function saved(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path(), "utf8");
}

test("a sheet leads to the marks of 30 students", async (t) => {
  const lecturer = await openPage(t);
  await drop(lecturer, { "week-1.md": markdown });
  await button(lecturer, "Students' link").click();
  const link = await lecturer.getByRole("textbox", { name: "Link" }).inputValue();
  assert.doesNotMatch(await saved(lecturer, "Save the students' copy"), /solution|smallest/);
  await lecturer.keyboard.press("Escape");

  const student = await openPage(t, new URL(link).hash);
  await student.locator("[data-exercise=open]").waitFor();
  await replaceProgram(student, solution("copy.vpr"));
  await student.getByText("1 of 3 solved").waitFor();
  await button(student, /Start twice/).click();
  await replaceProgram(student, solution("twice.vpr").replace(" && x.val == 2 * old(x.val)", ""));
  await student.getByText("2 of 3 solved").waitFor();
  await student.goto("about:blank");
  await student.goto(link);
  await student.locator("[data-exercise=solved]").waitFor();
  await button(student, "Hand in").click();
  await student.getByRole("textbox", { name: "Your name" }).fill("=Student");
  const files: Record<string, Uint8Array> = {
    "=Student.md": strToU8(await saved(student, "Save as a file")),
    "notes.pdf": strToU8("%PDF"),
  };
  for (let number = 10; number < 39; number++) {
    const copy = solution("copy.vpr").replace(":= from.val", `:= from.val + ${number % 2}`);
    files[`s${number}/copy.VPR`] = strToU8(copy.replaceAll("\n", "\r\n"));
    files[`s${number}/positive.vpr.txt`] = strToU8(solution("positive.vpr"));
  }

  await drop(lecturer, { "class.zip": zipSync(files) });
  const csv = await saved(lecturer, "Save as CSV");
  const rows = csv.trim().split("\n");
  assert.equal(rows.length, 31);
  assert.match(rows[1] ?? "", /^"'=Student",1,"",0,1,.*wrong variant 1/);
  assert.match(rows[2] ?? "", /^"s10",1,2,"",3,/);
  assert.match(rows[3] ?? "", /^"s11",0,2,"",2,/);
  await lecturer.getByRole("region", { name: "Not graded" }).getByText("notes.pdf").waitFor();
  await lecturer.getByRole("region", { name: "The commonest errors" }).getByText("14×").waitFor();

  const marks = `${scratch}/marks.csv`;
  heaplight("grade", SHEET, write("class.zip", zipSync(files)), "--csv", marks, "--base", site);
  assert.equal(readFileSync(marks, "utf8"), csv);

  const cell = lecturer.getByRole("row", { name: /s11/ }).getByRole("link").first();
  const feedback = await openPage(t, new URL((await cell.getAttribute("href")) ?? "").hash);
  await feedback.locator("[data-exercise=refused]", { hasText: "Line 6" }).waitFor();
  assert.equal(await verdictOf(feedback), "failed");
});

test("a sheet beside the site opens by its path, and a faulty one gets no link", async (t) => {
  const faulty = markdown.replace("to.val := from.val", "");
  const address = await host((request, response, next) =>
    request.url === "/sheets/1.md" ? void response.end(faulty) : next(),
  );
  const page = await newPage(t);
  await page.goto(`${address}#sheet=sheets/1.md`);
  await button(page, "Students' link").click();
  assert.match(await page.getByRole("alert").innerText(), /solution of copy\.vpr is not accepted/);
});

test("dropped files are a project, and an error leads into its file", async (t) => {
  const page = await openPage(t);
  await drop(page, {
    "half.h": "#pragma once\nint half(int n) {\n  return 1 / n;\n}\n",
    "main.c": '#include "half.h"\n#include "half.h"\nint main(void) { return half(0); }\n',
  });
  await button(page, /half\.h:3/).click();
  await page.getByRole("textbox", { name: "Imported file" }).getByText("1 / n").waitFor();
  await page.reload();
  await button(page, /half\.h:3/).waitFor();
});
