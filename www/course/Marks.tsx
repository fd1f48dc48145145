import { Download, FolderOpen } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { affordableHelpers, environment } from "../run/run.ts";
import { chooseFiles, download } from "../state/files.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Prose } from "../ui/Prose.tsx";
import { Grader } from "./grader.ts";
import { submissions } from "./lecturer.ts";
import type { Entry } from "./library.ts";
import { type ClassResult, exercisesOf, markClass, SECONDS_PER_ANSWER } from "./marking.ts";
import { type Unpacked, withoutCommonFolder } from "./unpack.ts";

export function MarksDialog({ sheet, files }: { sheet: Entry; files: Unpacked }) {
  const [result, setResult] = useState<ClassResult>();
  const [[done, all], setProgress] = useState([0, 0]);
  const hasFiles = files.texts.length + files.unread.length > 0;
  useEffect(() => {
    setResult(undefined);
    setProgress([0, 0]);
    if (!hasFiles) return;
    const timed = { ...environment, timeoutSeconds: SECONDS_PER_ANSWER };
    const graders = Array.from({ length: affordableHelpers() + 1 }, () => new Grader(timed));
    const dismiss = () => {
      for (const grader of graders) grader.dismiss();
    };
    const base = location.href.split("#")[0] ?? "";
    const tell = (done: number, all: number) => setProgress([done, all]);
    markClass(sheet, withoutCommonFolder(files.texts), graders, base, tell).then((marks) => {
      setResult({ ...marks, ungraded: [...marks.ungraded, ...files.unread] });
      dismiss();
    });
    return dismiss;
  }, [sheet, files]);
  const close = () => {
    submissions.value = null;
  };
  const addLinks = (input: HTMLInputElement) => {
    const pasted = { name: `pasted ${files.texts.length + 1}.txt`, text: input.value };
    if (input.value.trim()) submissions.value = { ...files, texts: [...files.texts, pasted] };
    input.value = "";
  };
  return (
    <Dialog title="Marks" class="marks" onClose={close}>
      {!hasFiles && (
        <p class="marks-invitation">
          Drop what the students handed in anywhere on this page: files, folders, or your course
          system's zip. Nothing is uploaded.
        </p>
      )}
      <div class="toolbar">
        <button type="button" class="button" onClick={chooseFiles}>
          <FolderOpen /> Add files…
        </button>
        <input
          type="text"
          aria-label="Links"
          placeholder="or paste links, and press Enter"
          onChange={(event) => addLinks(event.currentTarget)}
        />
        {result && (
          <button
            type="button"
            class="button primary"
            onClick={() => download("marks.csv", result.csv, "text/csv")}
          >
            <Download /> Save as CSV
          </button>
        )}
      </div>
      {hasFiles && !result && (
        <label class="marks-progress">
          Grading {all > 0 && `${done} of ${all} answers`}
          <progress max={all} value={all > 0 ? done : undefined} />
        </label>
      )}
      {result && <Tables sheet={sheet} result={result} />}
    </Dialog>
  );
}

function Tables({ sheet, result }: { sheet: Entry; result: ClassResult }) {
  const { rows, commonErrors, ungraded } = result;
  return (
    <>
      {ungraded.length > 0 && (
        <section class="sheet-faults" aria-label="Not graded">
          <h3 class="eyebrow">Not graded</h3>
          <ul>
            {ungraded.map(({ path, reason }, index) => (
              <li key={index}>
                <code>{path}</code> <Prose text={reason} />
              </li>
            ))}
          </ul>
        </section>
      )}
      {commonErrors.length > 0 && (
        <section aria-label="The commonest errors">
          <h3 class="eyebrow">The commonest errors</h3>
          <ul class="common-errors">
            {commonErrors.map(({ exercise, message, students }) => (
              <li key={exercise + message}>
                <strong>{students}×</strong>
                <span>
                  <code>{exercise}</code> <Prose text={message} />
                </span>
              </li>
            ))}
          </ul>
        </section>
      )}
      <table>
        <caption>
          Each mark is the student's feedback link, which opens at the failing step.
        </caption>
        <thead>
          <tr>
            <th scope="col">Student</th>
            {exercisesOf(sheet).map(({ name }) => (
              <th key={name} scope="col">
                <code>{name}</code>
              </th>
            ))}
            <th scope="col">Total</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ student, cells, total }) => (
            <tr key={student}>
              <th scope="row">{student}</th>
              {cells.map((cell, index) => (
                <td key={index}>
                  {cell ? (
                    <a
                      href={cell.feedback}
                      target="_blank"
                      rel="noreferrer"
                      class={`badge ${cell.remark ? "failed" : "verified"}`}
                      title={cell.remark ?? "Solved"}
                    >
                      {cell.points}
                    </a>
                  ) : (
                    <span title="Not handed in">–</span>
                  )}
                </td>
              ))}
              <td>
                <strong>{total}</strong>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
