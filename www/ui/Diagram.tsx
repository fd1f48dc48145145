import { Download, ZoomIn, ZoomOut } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { download } from "../state/files.ts";
import { IconButton } from "./controls.tsx";
import "./diagrams.css";

export interface Point {
  x: number;
  y: number;
}

interface Props {
  title: string;
  /** What stands beside the title. */
  detail: string;
  /** In sixteenths of a rem, like all coordinates inside. */
  size: Point;
  /** It is kept in view. */
  focus: Point | undefined;
  /** How far it may grow to fill its frame. */
  largestFit?: number;
  children: ComponentChildren;
}

/** The width of a letter in a diagram's labels. */
export const LETTER = 7.3;

/** Until the user zooms, a drawing shrinks to fit its frame, but no further than this. */
const SMALLEST_FIT = 0.75;
const ZOOM_STEP = 1.25;
const SCROLL_BAR = 14;
const PAINT = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "font",
  "opacity",
  "text-anchor",
];

export function shorten(text: string, letters: number): string {
  return text.length > letters ? `${text.slice(0, letters - 1)}…` : text;
}

/** A drawing that scrolls, zooms, follows the current step and can be saved. */
export function Diagram({ title, detail, size, focus, largestFit = 1, children }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const drawing = useRef<SVGSVGElement>(null);
  const [room, setRoom] = useState(size.x);
  const [chosen, setChosen] = useState<number | null>(null);
  const zoom = chosen ?? Math.min(largestFit, Math.max(SMALLEST_FIT, room / size.x));
  useLayoutEffect(() => {
    const measure = () => {
      const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
      setRoom((((frame.current?.offsetWidth ?? 0) - SCROLL_BAR) * 16) / rem);
    };
    const observer = new ResizeObserver(measure);
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (!frame.current || !drawing.current || !focus) return;
    const { clientWidth, clientHeight, scrollLeft, scrollTop } = frame.current;
    const scale = drawing.current.clientWidth / size.x;
    const follow = (at: number, start: number, length: number) =>
      Math.abs(at * scale - start - length / 2) < length * 0.33 ? start : at * scale - length / 2;
    frame.current.scrollTo(
      follow(focus.x, scrollLeft, clientWidth),
      follow(focus.y, scrollTop, clientHeight),
    );
  }, [focus?.x, focus?.y, size.x, zoom]);

  return (
    <section class="panel diagram" aria-label={title}>
      <div class="panel-title">
        <h2 class="eyebrow">{title}</h2>
        <span class="diagram-detail">{detail}</span>
        <span class="diagram-tools">
          <IconButton
            icon={ZoomOut}
            label="Zoom out"
            disabled={zoom < 0.2}
            onClick={() => setChosen(zoom / ZOOM_STEP)}
          />
          <IconButton
            icon={ZoomIn}
            label="Zoom in"
            disabled={zoom > 2}
            onClick={() => setChosen(zoom * ZOOM_STEP)}
          />
          <IconButton
            icon={Download}
            label="Save as SVG"
            onClick={() => drawing.current && save(drawing.current, title)}
          />
        </span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it. */}
      <div class="diagram-frame" ref={frame} tabIndex={0}>
        <svg
          ref={drawing}
          role="img"
          aria-label={`${title}: ${detail}`}
          viewBox={`0 0 ${size.x} ${size.y}`}
          style={{ width: `${(size.x * zoom) / 16}rem`, height: `${(size.y * zoom) / 16}rem` }}
        >
          {children}
        </svg>
      </div>
    </section>
  );
}

/** Text on a plate that hides the line behind it. */
export function Label({ at, text }: { at: Point; text: string }) {
  const width = text.length * LETTER;
  return (
    <g class="label">
      <rect x={at.x - width / 2} y={at.y - 7} width={width} height={14} />
      <text class="centred" x={at.x} y={at.y + 4}>
        {text}
      </text>
    </g>
  );
}

/** The tip of an arrow that comes from one point to another. */
export function Tip({ from, to }: { from: Point; to: Point }) {
  const angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return (
    <path
      class="tip"
      d="M0 0L-7 -3.5V3.5Z"
      transform={`translate(${to.x} ${to.y}) rotate(${angle})`}
    />
  );
}

/** A file has no style sheet, so the copy takes its paint along. */
function save(drawing: SVGSVGElement, title: string): void {
  const copy = drawing.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll<SVGElement>("*");
  drawing.querySelectorAll("*").forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of PAINT) copies[index]?.style.setProperty(name, style.getPropertyValue(name));
  });
  copy.style.background = getComputedStyle(drawing.closest(".card") ?? drawing).backgroundColor;
  download(
    `${title.toLowerCase().replaceAll(" ", "-")}.svg`,
    new XMLSerializer().serializeToString(copy),
  );
}
