// `check --exercise`, `grade`, and `link` on a sheet.

import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { collect, decodeLink, encodeLink, readLesson } from "../../pkg/heaplight.js";
import { Grader } from "../course/grader.ts";
import {
  type ClassResult,
  exercisesOf,
  faultsOf,
  gradeEach,
  markClass,
  SECONDS_PER_ANSWER,
  studentsLink,
} from "../course/marking.ts";
import { type RawFile, type Unpacked, unpack, withoutCommonFolder } from "../course/unpack.ts";
import type { Lesson, Request, Ungraded } from "../generated/types.ts";
import { describeError } from "../worker/protocol.ts";
import { environmentOf, type Settings } from "./check.ts";
import { readBytes, readProgram } from "./programs.ts";
import { readPortableRequest } from "./projects.ts";

async function withGraders<Result>(
  settings: Settings,
  work: (graders: Grader[]) => Promise<Result>,
) {
  const timeoutSeconds = settings.timeoutSeconds ?? SECONDS_PER_ANSWER;
  const environment = environmentOf({ ...settings, timeoutSeconds });
  const graders = Array.from({ length: settings.jobs }, () => new Grader(environment));
  return work(graders).finally(() => {
    for (const grader of graders) grader.dismiss();
  });
}

/** What cannot be read in a folder is reported, so that one student does not stop the grading. */
function readSubmissions(paths: string[]): Unpacked {
  const files: RawFile[] = [];
  const unread: Ungraded[] = [];
  const read = (path: string) =>
    files.push({ path: path.replaceAll("\\", "/"), bytes: readBytes(path) });
  const walk = (folder: string) => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      try {
        if (entry.isDirectory()) walk(path);
        else if (statSync(path, { throwIfNoEntry: false })?.isFile()) read(path);
        else unread.push({ path, reason: "It is neither a file nor a link to one." });
      } catch (error) {
        unread.push({ path, reason: describeError(error) });
      }
    }
  };
  for (const path of paths) {
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) walk(path);
    else read(path);
  }
  const unpacked = unpack(files);
  return { texts: unpacked.texts, unread: [...unread, ...unpacked.unread] };
}

/** The task is an exercise's link or a file. `NAME.old.c` brings `NAME.new.c` with it. */
function readTask(source: string, { options }: Settings): Request {
  const fragment = /#(v\d+\..*)$/.exec(source)?.[1];
  if (fragment) {
    const { request, view } = decodeLink(fragment);
    return view.exercise ? decodeLink(view.exercise).request : request;
  }
  const twin = source.replace(/old\.c$/, "new.c");
  return readPortableRequest(
    twin !== source && existsSync(twin) ? [source, twin] : [source],
    options,
  );
}

/** Tells whether every file is graded and solved. */
export async function gradeExercise(source: string, paths: string[], settings: Settings) {
  const request = readTask(source, settings);
  const { texts, unread } = readSubmissions(paths);
  const { submissions, ungraded } = collect([request], texts);
  const exercises = [{ request, hidden: [], wrong: [] }];
  const results = await withGraders(settings, (graders) =>
    gradeEach(exercises, submissions, graders),
  );
  const print = (json: object, text: string) =>
    console.log(settings.print === "json" ? JSON.stringify(json) : text);
  for (const [{ path }, grade] of results) {
    const { solved, verdict, breaches, error } = grade;
    const faults = [...breaches, ...(error ? [error] : [])];
    const reasons = faults.map(({ line, message }) => `\n  line ${line}: ${message}`).join("");
    const text = `${path}: ${solved ? "solved" : `not solved (${verdict})`}${reasons}`;
    print({ file: path, solved, verdict, breaches, error }, text);
  }
  const left = [...unread, ...ungraded];
  for (const { path, reason } of left) {
    const breaches = [{ line: 1, message: reason }];
    print(
      { file: path, solved: false, verdict: "rejected", breaches },
      `${path}: not graded. ${reason}`,
    );
  }
  const solved = results.filter(([, grade]) => grade.solved).length;
  if (settings.print !== "json") console.log(`${solved} of ${results.length} solved`);
  return solved > 0 && solved === results.length + left.length;
}

function readSheet(path: string): Lesson {
  const sheet = readLesson(readProgram(path).text);
  if (exercisesOf(sheet).length === 0) throw new Error(`\`${basename(path)}\` has no exercise.`);
  return sheet;
}

/** The fragment of the students' link, if the sheet passes its check. */
export async function linkToSheet(path: string, settings: Settings): Promise<string> {
  const sheet = readSheet(path);
  const faults = await withGraders({ ...settings, jobs: 1 }, async ([grader]) =>
    grader ? faultsOf(sheet, grader) : [],
  );
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return encodeLink(studentsLink(sheet));
}

/** Tells whether every file was graded. */
export async function gradeSheet(
  [path = "", ...paths]: string[],
  settings: Settings,
  { base, csv }: { base: string; csv?: string },
): Promise<boolean> {
  const sheet = readSheet(path);
  const { texts, unread } = readSubmissions(paths);
  const showProgress = (done: number, all: number) => {
    if (process.stderr.isTTY)
      process.stderr.write(done < all ? `\rGrading ${done} of ${all}` : "\r\x1b[K");
  };
  const result = await withGraders(settings, (graders) =>
    markClass(sheet, withoutCommonFolder(texts), graders, base, showProgress),
  );
  result.ungraded.push(...unread);
  if (csv) writeFileSync(csv, result.csv);
  const { csv: _, ...data } = result;
  console.log(settings.print === "json" ? JSON.stringify(data) : summarise(sheet, result));
  return result.ungraded.length === 0;
}

function summarise(sheet: Lesson, { rows, commonErrors, ungraded }: ClassResult): string {
  const table = [
    ["student", ...exercisesOf(sheet).map(({ name }) => name), "total"],
    ...rows.map(({ student, cells, total }) => [
      student,
      ...cells.map((cell) => String(cell?.points ?? "-")),
      String(total),
    ]),
  ];
  const width = (column: number) => Math.max(...table.map((row) => row[column]?.length ?? 0));
  const lines = table.map((row) =>
    row
      .map((cell, column) => (column ? cell.padStart(width(column)) : cell.padEnd(width(0))))
      .join("  "),
  );
  if (commonErrors.length > 0) lines.push("", "The commonest errors:");
  lines.push(...commonErrors.map((it) => `  ${it.students} in ${it.exercise}: ${it.message}`));
  if (ungraded.length > 0) lines.push("", "Not graded:");
  lines.push(...ungraded.map(({ path, reason }) => `  ${path}: ${reason}`));
  // A student's text must not steer the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, " ")).join("\n");
}
