import { ArrowRight, List, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { setView } from "../state/workspace.ts";
import { IconButton } from "../ui/controls.tsx";
import { Prose } from "../ui/Prose.tsx";
import { Listing } from "./Listing.tsx";
import { followLink, glossary, lessons, listingsOf, openListing } from "./library.ts";
import { Markdown } from "./Markdown.tsx";

type Entry = (typeof lessons)[number];

/** The headings of the contents, by the first digit of a lesson's number. */
const PARTS: [string, number[]][] = [
  ["Separation logic", [0, 1]],
  ["Abstraction refinement", [2]],
  ["Threads, and the executor's techniques", [3]],
  ["Verification conditions", [4]],
  ["Equivalence", [5]],
];

export function Reader({ id }: { id: string }) {
  const lesson = lessons.find((entry) => entry.id === id);
  return (
    <aside class="lesson card" aria-label="Lesson">
      <div class="lesson-bar">
        <span class="eyebrow">
          {lesson ? `Lesson ${lessons.indexOf(lesson) + 1} of ${lessons.length}` : "Lessons"}
        </span>
        {lesson && (
          <IconButton icon={List} label="All lessons" onClick={() => setView("lesson", "")} />
        )}
        <IconButton icon={X} label="Close the lessons" onClick={() => setView("lesson", null)} />
      </div>
      <div class="lesson-body" key={id}>
        {lesson ? <Text lesson={lesson} /> : <Contents />}
      </div>
    </aside>
  );
}

function begin(lesson: Entry): void {
  const [first] = listingsOf(lesson);
  if (first) openListing(lesson.id, first);
  else setView("lesson", lesson.id);
}

function Contents() {
  const parts = PARTS.map(([title, digits]) => (
    <section key={title}>
      <h2 class="eyebrow">{title}</h2>
      {lessons
        .filter(({ part }) => digits.includes(part))
        .map((lesson) => (
          <button key={lesson.id} type="button" class="lesson-entry" onClick={() => begin(lesson)}>
            <strong>
              <Prose text={lesson.title} />
            </strong>
            <small>
              <Prose text={lesson.summary} />
            </small>
          </button>
        ))}
    </section>
  ));
  return <>{parts}</>;
}

function Text({ lesson }: { lesson: Entry }) {
  const next = lessons[lessons.indexOf(lesson) + 1];
  const link = (address: string, content: ComponentChildren) => {
    const step = lesson.links[address];
    if (address.startsWith("term:")) return <Term name={address.slice(5)}>{content}</Term>;
    if (!step) return /^https:/.test(address) ? <a href={address}>{content}</a> : content;
    const follow = (event: Event) => {
      event.preventDefault();
      followLink(lesson, step);
    };
    return (
      <a href={`#${address}`} class="step-link" onClick={follow}>
        {content}
      </a>
    );
  };
  return (
    <article>
      <h2>
        <Prose text={lesson.title} />
      </h2>
      <p class="lesson-summary">
        <Prose text={lesson.summary} />
      </p>
      {lesson.blocks.map((block, index) =>
        "prose" in block ? (
          <Markdown key={index} text={block.prose} link={link} />
        ) : (
          <Listing key={index} lesson={lesson.id} listing={block.listing} />
        ),
      )}
      {next && (
        <button type="button" class="button lesson-next" onClick={() => begin(next)}>
          Next: {next.title} <ArrowRight />
        </button>
      )}
    </article>
  );
}

function Term({ name, children }: { name: string; children: ComponentChildren }) {
  const id = useId();
  return (
    <span class="term">
      <button type="button" aria-describedby={id}>
        {children}
      </button>
      <span id={id} role="tooltip">
        <Prose text={glossary.get(name) ?? ""} />
      </span>
    </span>
  );
}
