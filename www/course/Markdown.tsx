// Draws a lesson's prose from its tree, so that no text is ever read as HTML.

import { type ComponentChildren, h } from "preact";
import { useId } from "preact/hooks";
import type { Markup, StepLink } from "../generated/types.ts";
import { addressOf } from "../state/session.ts";
import { pane } from "../state/workspace.ts";
import { Prose } from "../ui/Prose.tsx";
import { type Entry, followLink, glossary, linkTo } from "./library.ts";
import { listingsOf } from "./marking.ts";

export function Markdown({ lesson, markup }: { lesson: Entry; markup: Markup }) {
  const draw = (part: Markup): ComponentChildren => {
    if (typeof part === "string") return part;
    const content = part.content.map(draw);
    if ("tag" in part) {
      return h(part.tag, null, part.tag === "table" ? <tbody>{content}</tbody> : content);
    }
    if ("term" in part) {
      return (
        <Term definition={lesson.glossary[part.term] ?? glossary.get(part.term)}>{content}</Term>
      );
    }
    const step = lesson.links[part.address];
    if (step)
      return (
        <Step lesson={lesson} step={step}>
          {content}
        </Step>
      );
    return /^https?:/.test(part.address) ? (
      <a href={part.address} target="_blank" rel="noreferrer">
        {content}
      </a>
    ) : (
      content
    );
  };
  return <>{draw(markup)}</>;
}

interface StepProps {
  lesson: Entry;
  step: StepLink;
  children: ComponentChildren;
}

/** Its address is a whole link, so that it also opens in a new tab. */
function Step({ lesson, step, children }: StepProps) {
  const listing = listingsOf(lesson).find(({ name }) => name === step.listing);
  if (!listing) return <>{children}</>;
  const { span = null, kind = null, occurrence = 0 } = step.mark ?? {};
  const link = linkTo(lesson, listing, step.tab);
  const mark = step.mark ? { mark: JSON.stringify({ span, kind, occurrence }) } : {};
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    followLink(lesson, step);
    pane.value = "proof";
  };
  return (
    <a
      href={addressOf({ ...link, view: { ...link.view, ...mark } })}
      class="step-link"
      onClick={follow}
    >
      {children}
    </a>
  );
}

function Term({ definition, children }: { definition?: string; children: ComponentChildren }) {
  const id = useId();
  if (definition === undefined) return <>{children}</>;
  return (
    <span class="term">
      <button type="button" aria-describedby={id}>
        {children}
      </button>
      <span id={id} role="tooltip">
        <Prose text={definition} />
      </span>
    </span>
  );
}
