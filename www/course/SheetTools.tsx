// What stands under a sheet: for the student the hand-in, for the lecturer the link and the marks.

import { Download, Link2, Send, Table2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { environment } from "../run/run.ts";
import { handIn } from "../run/whole.ts";
import { savedAnswer } from "../state/answers.ts";
import { download } from "../state/files.ts";
import { addressOf, save } from "../state/session.ts";
import { readItem, writeItem } from "../state/storage.ts";
import { CopyField } from "../ui/CopyField.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Prose } from "../ui/Prose.tsx";
import { Grader } from "./grader.ts";
import { lecturersSheet, submissions } from "./lecturer.ts";
import { type Entry, linkTo, progressIn } from "./library.ts";
import { MarksDialog } from "./Marks.tsx";
import { exercisesOf, faultsOf, studentsLink } from "./marking.ts";

interface Props {
  sheet: Entry;
  onClose(): void;
}

export function SheetTools({ sheet }: { sheet: Entry }) {
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const ask = () => {
    save();
    setAsking(true);
  };
  if (lecturersSheet.value?.forStudents === sheet.forStudents) {
    const mark = () => {
      submissions.value = { texts: [], unread: [] };
    };
    return (
      <div class="sheet-tools">
        <button type="button" class="button primary" onClick={ask}>
          <Link2 /> Students' link
        </button>
        <button type="button" class="button" onClick={mark}>
          <Table2 /> Marks
        </button>
        {isAsking && <StudentsLink sheet={sheet} onClose={close} />}
        {submissions.value && <MarksDialog sheet={sheet} files={submissions.value} />}
      </div>
    );
  }
  const exercises = exercisesOf(sheet);
  const solved = exercises.filter((exercise) => progressIn(sheet, exercise) === "solved").length;
  return (
    <div class="sheet-tools">
      <label>
        {solved} of {exercises.length} solved
        <progress max={exercises.length} value={solved} />
      </label>
      <button type="button" class="button primary" onClick={ask}>
        <Send /> Hand in
      </button>
      {isAsking && <HandIn sheet={sheet} onClose={close} />}
    </div>
  );
}

function StudentsLink({ sheet, onClose }: Props) {
  const [faults, setFaults] = useState<string[]>();
  useEffect(() => {
    const grader = new Grader(environment);
    faultsOf(sheet, grader).then(setFaults);
    return () => grader.dismiss();
  }, [sheet]);
  return (
    <Dialog title="The students' link" class="share" onClose={onClose}>
      {!faults && (
        <p role="status">Checking that each solution passes, and each blank task fails…</p>
      )}
      {faults && faults.length > 0 && (
        <div role="alert" class="sheet-faults">
          <p>The sheet is not ready. Mend its file, and drop it on the page again.</p>
          <ul>
            {faults.map((fault) => (
              <li key={fault}>
                <Prose text={fault} />
              </li>
            ))}
          </ul>
        </div>
      )}
      {faults?.length === 0 && (
        <>
          <p>
            Each solution passes, and each blank task fails. The link and the copy leave out the
            solutions and the hidden tests.
          </p>
          <CopyField label="Link" text={addressOf(studentsLink(sheet))} isPrimary />
          <div class="toolbar">
            <button
              type="button"
              class="button"
              onClick={() => download("sheet.md", sheet.forStudents)}
            >
              <Download /> Save the students' copy
            </button>
          </div>
        </>
      )}
    </Dialog>
  );
}

function HandIn({ sheet, onClose }: Props) {
  const [name, setName] = useState(() => readItem("student") ?? "");
  const exercises = exercisesOf(sheet);
  const answers = exercises.flatMap((exercise) => {
    const saved = savedAnswer(linkTo(sheet, exercise).view) ?? [];
    // The grader knows an answer by the task's name for it, whatever the student calls the file.
    return saved.map(({ text }, index) => ({
      name: exercise.request.programs[index]?.name ?? "",
      text,
    }));
  });
  const markdown = handIn(name, answers);
  const link = studentsLink(sheet);
  const rename = (typed: string) => {
    setName(typed);
    writeItem("student", typed);
  };
  const states = { blank: "not started", started: "not solved yet", solved: "solved" };
  return (
    <Dialog title="Hand in" class="share" onClose={onClose}>
      <ul class="hand-in">
        {exercises.map((exercise) => {
          const progress = progressIn(sheet, exercise);
          return (
            <li key={exercise.name}>
              <code>{exercise.name}</code>
              <span class={`badge ${progress === "solved" ? "verified" : ""}`}>
                {states[progress]}
              </span>
            </li>
          );
        })}
      </ul>
      <label class="field">
        <span>Your name</span>
        <input
          type="text"
          autocomplete="name"
          value={name}
          onInput={(event) => rename(event.currentTarget.value)}
        />
      </label>
      <p>The file and the link each hold all your answers. Send either, as your course asks.</p>
      <div class="toolbar">
        <button
          type="button"
          class="button primary"
          disabled={!name.trim() || answers.length === 0}
          onClick={() => download(`${name.trim()}.md`, markdown)}
        >
          <Download /> Save as a file
        </button>
      </div>
      {name.trim() && answers.length > 0 && (
        <CopyField
          label="Link"
          text={addressOf({
            request: { ...link.request, programs: savedAnswer(link.view) ?? link.request.programs },
            step: null,
            view: { ...link.view, answers: markdown },
          })}
        />
      )}
    </Dialog>
  );
}
