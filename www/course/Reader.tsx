import { ArrowRight, Check, List, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { open } from "../state/session.ts";
import { setView } from "../state/workspace.ts";
import { IconButton } from "../ui/controls.tsx";
import { Prose } from "../ui/Prose.tsx";
import { Listing, Prelude } from "./Listing.tsx";
import { type Entry, lessons, linkTo, progressIn, sheet } from "./library.ts";
import { Markdown } from "./Markdown.tsx";
import { exercisesOf, listingsOf, SHEET } from "./marking.ts";
import { SheetTools } from "./SheetTools.tsx";

/** The headings of the contents, by the first digit of a lesson's number. */
const PARTS: [string, number[]][] = [
  ["Your sheet", [-1]],
  ["Separation logic", [0, 1]],
  ["Abstraction refinement", [2]],
  ["Threads, and the executor's techniques", [3]],
  ["Verification conditions", [4]],
  ["Equivalence", [5]],
];

export function Reader({ id }: { id: string }) {
  const own = sheet.value;
  const entries = typeof own === "object" ? [own, ...lessons] : lessons;
  const lesson = entries.find((entry) => entry.id === id);
  const title =
    id === SHEET
      ? "Sheet"
      : lesson
        ? `Lesson ${lessons.indexOf(lesson) + 1} of ${lessons.length}`
        : "Lessons";
  const body = useRef<HTMLDivElement>(null);
  // The button that led here is gone, and the focus must not go with it.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) body.current?.focus({ preventScroll: true });
  }, [id]);
  return (
    <aside class="lesson card" aria-label="Lesson">
      <div class="lesson-bar">
        <span class="eyebrow">{title}</span>
        {lesson && (
          <IconButton icon={List} label="All lessons" onClick={() => setView("lesson", "")} />
        )}
        <IconButton icon={X} label="Close the lessons" onClick={() => setView("lesson", null)} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it. */}
      <div class="lesson-body scrolls" key={id} ref={body} tabIndex={0}>
        {id === SHEET && typeof own === "string" && (
          <Prose text={`The sheet cannot be read. ${own}`} />
        )}
        {lesson ? <Text lesson={lesson} /> : <Contents entries={entries} />}
      </div>
      {lesson?.id === SHEET && <SheetTools sheet={lesson} />}
    </aside>
  );
}

function begin(lesson: Entry): void {
  const [first] = listingsOf(lesson);
  if (first) open(linkTo(lesson, first));
  else setView("lesson", lesson.id);
}

function Contents({ entries }: { entries: Entry[] }) {
  const parts = PARTS.flatMap(([title, digits]) => {
    const listed = entries.filter(({ part }) => digits.includes(part));
    if (listed.length === 0) return [];
    return (
      <section key={title}>
        <h2 class="eyebrow">{title}</h2>
        {listed.map((lesson) => (
          <button key={lesson.id} type="button" class="lesson-entry" onClick={() => begin(lesson)}>
            <strong>
              <Prose text={lesson.title} />
              {exercisesOf(lesson).every((it) => progressIn(lesson, it) === "solved") && (
                <span class="badge verified">
                  <Check /> solved
                </span>
              )}
            </strong>
            <small>
              <Prose text={lesson.summary} />
            </small>
          </button>
        ))}
      </section>
    );
  });
  return (
    <>
      {parts}
      <p class="muted lesson-footnote">
        To open an exercise sheet, drop its Markdown file on the page.
      </p>
    </>
  );
}

function Text({ lesson }: { lesson: Entry }) {
  const next = lesson.id === SHEET ? undefined : lessons[lessons.indexOf(lesson) + 1];
  return (
    <article>
      <h2>
        <Prose text={lesson.title} />
      </h2>
      <p class="lesson-summary">
        <Prose text={lesson.summary} />
      </p>
      {lesson.blocks.map((block, index) => {
        if ("prose" in block) return <Markdown key={index} lesson={lesson} markup={block.prose} />;
        if ("prelude" in block) return <Prelude key={index} program={block.prelude} />;
        return <Listing key={index} lesson={lesson} listing={block.listing} />;
      })}
      {next && (
        <button type="button" class="button lesson-next" onClick={() => begin(next)}>
          Next: {next.title} <ArrowRight />
        </button>
      )}
    </article>
  );
}
