// The way into the lessons. Their text loads only when they are opened.

import { GraduationCap } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { notify } from "../state/notices.ts";
import { pane, setView, view } from "../state/workspace.ts";
import "./course.css";

export function LessonsButton() {
  const isOpen = view.value.lesson !== undefined;
  return (
    <button
      type="button"
      class="button quiet"
      aria-expanded={isOpen}
      onClick={() => {
        setView("lesson", isOpen ? null : "");
        pane.value = "lesson";
      }}
    >
      <GraduationCap /> <span class="label">Lessons</span>
    </button>
  );
}

export function LessonPane() {
  const id = view.value.lesson;
  const [loaded, setLoaded] = useState<typeof import("./Reader.tsx")>();
  useEffect(() => {
    if (id === undefined) return;
    import("./Reader.tsx").then(setLoaded, () =>
      notify("The lessons could not be loaded. Check the connection, and reload.", "problem"),
    );
  }, [id]);
  return loaded && id !== undefined ? <loaded.Reader id={id} /> : null;
}
