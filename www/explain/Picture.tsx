import { pointsAt } from "../editor/annotations.ts";
import type { HeapObject, HeapPicture, HeapPiece } from "../generated/types.ts";
import { Diagram, LETTER, shorten, Tip } from "../ui/Diagram.tsx";
import { arrow, BAND, bottomOf, cornerOf, FULL_WIDTH, LINE, MARGIN, WIDTH } from "./geometry.ts";
import "./picture.css";

const SIGNS = { kept: "", added: "+", changed: "~", removed: "−" };

export function Picture({ picture }: { picture: HeapPicture }) {
  const { objects, bands, variables } = picture;
  const bottom = bottomOf(picture);
  const size = { x: FULL_WIDTH + 2 * MARGIN, y: Math.max(170, bottom + bands.length * BAND) };
  const isEmpty = objects.length + bands.length === 0;
  return (
    <div class="heap-picture">
      <Diagram
        title="Heap"
        detail="filled as far as it is held"
        size={size}
        focus={undefined}
        largestFit={1.5}
      >
        <pattern id="hatch" width="7" height="7" patternUnits="userSpaceOnUse">
          <path class="hatch" d="M0 7L7 0" />
        </pattern>
        <text x={MARGIN} y="18" class="faint">
          {shorten(variables.join(",  "), FULL_WIDTH / LETTER)}
        </text>
        {isEmpty && (
          <text x={size.x / 2} y="96" class="faint centred">
            No permissions are held.
          </text>
        )}
        {objects.map((object) => (
          <Box key={object.key} object={object} picture={picture} />
        ))}
        {objects.map((object) => (
          <Arrows key={`from ${object.key}`} object={object} picture={picture} />
        ))}
        {bands.map((piece, index) => (
          <g key={piece.chunk.key} transform={`translate(${MARGIN} ${bottom + index * BAND})`}>
            <Band piece={piece} />
          </g>
        ))}
      </Diagram>
    </div>
  );
}

interface ObjectProps {
  object: HeapObject;
  picture: HeapPicture;
}

/** Fields are rows. A predicate is a rounded region, which opens around its fields as it goes. */
function Box({ object, picture }: ObjectProps) {
  const { x, y } = cornerOf(object, picture);
  const { pieces, variables } = object;
  const hasFields = pieces.some(({ chunk }) => chunk.kind === "field");
  const exchanged = pieces.find(({ chunk }) => chunk.kind !== "field" && chunk.change !== "kept");
  const stretch = hasFields ? 1 : Math.max(1, Math.min(2, picture.rowSize) / pieces.length);
  return (
    <g transform={`translate(${x} ${y})`} class="object">
      {hasFields && exchanged && (
        <rect
          class={`halo ${exchanged.chunk.change}`}
          x="-6"
          y="-6"
          width={WIDTH + 12}
          height={pieces.length * LINE + 12}
          rx="16"
        />
      )}
      {variables.length > 0 && (
        <g class="variable">
          <text x="14" y="-28">
            {shorten(variables.join(", "), 20)}
          </text>
          <path class="arrow" d="M18 -22V-6" />
          <Tip from={{ x: 18, y: -22 }} to={{ x: 18, y: -1 }} />
        </g>
      )}
      {pieces.length === 0 && (
        <>
          <rect class="unowned" width={WIDTH} height={LINE} rx="3" />
          <text x={WIDTH / 2} y="18" class="faint centred">
            no permission
          </text>
        </>
      )}
      {pieces.map((piece, index) => (
        <g key={piece.chunk.key} transform={`translate(0 ${index * LINE * stretch})`}>
          <Shape piece={piece} width={WIDTH} height={LINE * stretch} />
        </g>
      ))}
    </g>
  );
}

function Shape({ piece, width, height }: { piece: HeapPiece; width: number; height: number }) {
  const { kind, amount, change, origin } = piece.chunk;
  const share = change === "removed" ? 0 : Math.min(1, amount.share ?? 0.5);
  const radius = kind === "field" ? 0 : LINE / 2;
  const label = piece.label.replaceAll("--*", "−∗") + (piece.value ? ` ↦ ${piece.value}` : "");
  const fraction = amount.share === 1 ? "" : shorten(amount.text, 5);
  const room = width - 21 - fraction.length * LETTER - (piece.target === null ? 0 : 16);
  return (
    <g class={`piece ${kind}-piece ${change}`} {...pointsAt(origin)}>
      <title>{`${label}, amount ${amount.text}`}</title>
      <rect class="ground" width={width} height={height} rx={radius} />
      <rect class="share" width={width * share} height={height} rx={radius} />
      {piece.isFrame && <path fill="url(#hatch)" d={`M4 2H${width - 4}V${height - 2}H4Z`} />}
      <rect class="edge" width={width} height={height} rx={radius} />
      <text x="16" y={height / 2 + 4}>
        {shorten(label, Math.floor(room / LETTER))}
      </text>
      <text x={width - (piece.target === null ? 8 : 22)} y={height / 2 + 4} class="fraction">
        {fraction}
      </text>
      <text x="6" y={height / 2 + 4} class="sign">
        {SIGNS[change]}
      </text>
    </g>
  );
}

function Arrows({ object, picture }: ObjectProps) {
  const { x, y } = cornerOf(object, picture);
  const arrows = object.pieces.map(({ target, chunk }, index) => {
    const box = picture.objects.find(({ key }) => key === target);
    if (!box) return null;
    const from = { x: x + WIDTH - 12, y: y + (index + 0.5) * LINE };
    const { path, near, to } = arrow(from, cornerOf(box, picture));
    return (
      <g key={chunk.key} class={`pointer ${chunk.change}`}>
        <circle class="tip" cx={from.x} cy={from.y} r="3" />
        <path class="arrow" d={path} />
        <Tip from={near} to={to} />
      </g>
    );
  });
  return <>{arrows}</>;
}

/** A quantified chunk is a strip of cells, with a gap for each part that was taken out. */
function Band({ piece }: { piece: HeapPiece }) {
  const holes = piece.holes.slice(-2);
  const width = holes.length === 0 ? FULL_WIDTH : FULL_WIDTH - holes.length * (WIDTH + 6);
  const caption = piece.range && `for each location with ${piece.range}`;
  const wand = piece.chunk.kind === "wand" ? "a wand: its left side buys its right side" : "";
  const ticks = Array.from({ length: Math.floor(width / 20) }, (_, index) => index * 20);
  return (
    <>
      <text y="14" class="faint">
        {shorten(caption ?? wand, FULL_WIDTH / LETTER)}
      </text>
      <g transform="translate(0 22)">
        <Shape piece={piece} width={width} height={LINE + 6} />
        {piece.range && <path class="arrow" d={ticks.map((x) => `M${x} 29v5`).join("")} />}
        {holes.map((hole, index) => (
          <g key={index} transform={`translate(${width + 6 + index * (WIDTH + 6)} 0)`}>
            <title>{piece.holes.join(", ")}</title>
            <rect class="unowned" width={WIDTH} height={LINE + 6} />
            <text x={WIDTH / 2} y="14" class="faint centred">
              taken out
            </text>
            <text x={WIDTH / 2} y="28" class="centred">
              {shorten(hole, 19)}
            </text>
          </g>
        ))}
      </g>
    </>
  );
}
