import { useLayoutEffect, useRef } from "preact/hooks";
import { pointsAt } from "../../editor/annotations.ts";
import type { AmountView, ChunkView } from "../../generated/types.ts";
import { prefersStillness } from "../../state/preferences.ts";
import { ChangeSign } from "./ChangeSign.tsx";
import { showsBookkeeping } from "./step.ts";

export function Chunks({ chunks, empty }: { chunks: ChunkView[]; empty?: string }) {
  const list = useRef<HTMLUListElement>(null);
  const shown = chunks.filter((chunk) => showsBookkeeping.value || !chunk.bookkeeping);
  useLayoutEffect(() => {
    if (list.current && !prefersStillness()) animateMoves(list.current, shown);
  }, []);
  if (shown.length === 0) return <p class="empty">{empty}</p>;
  return (
    <ul class="chunks" ref={list}>
      {shown.map((chunk) => (
        <Chunk key={chunk.key} chunk={chunk} fate={fateOf(chunk, chunks)} />
      ))}
    </ul>
  );
}

function fateOf({ into, outOf }: ChunkView, chunks: ChunkView[]) {
  if (into === null && outOf === null) return undefined;
  const other = chunks.find(({ key }) => key === (into ?? outOf));
  return other && { verb: into === null ? "out of" : "into", location: other.location };
}

function Chunk({ chunk, fate }: { chunk: ChunkView; fate: ReturnType<typeof fateOf> }) {
  const hasValue = chunk.kind === "field" || showsBookkeeping.value;
  return (
    <li class={`row chunk ${chunk.kind}-chunk ${chunk.change}`} {...pointsAt(chunk.origin)}>
      <ChangeSign change={chunk.change} />
      <div class="chunk-text">
        {chunk.range && <code class="chunk-range">{chunk.range}</code>}
        <code>
          <b>{chunk.location}</b>
          {hasValue && (
            <>
              <span class="muted">{chunk.kind === "field" ? " ↦ " : " ≈ "}</span>
              {chunk.value}
            </>
          )}
        </code>
        {chunk.taken.length > 0 && (
          <small>
            without <code>{chunk.taken.join(", ")}</code>
          </small>
        )}
        {fate && (
          <small>
            {fate.verb} <code>{fate.location}</code>
          </small>
        )}
      </div>
      <Amount chunk={chunk} />
    </li>
  );
}

/** A bar of one whole permission: what is held is filled, and what this step took is outlined. */
function Amount({ chunk: { amount, previousAmount, change } }: { chunk: ChunkView }) {
  const size = ({ share }: AmountView) => Math.min(1, share ?? 0.5);
  const now = change === "removed" ? 0 : size(amount);
  const before = change === "added" ? 0 : size(previousAmount ?? amount);
  const hasChanged = change === "changed" && previousAmount && previousAmount.text !== amount.text;
  return (
    <div class="amount">
      <span
        class={`amount-bar ${amount.share === null ? "symbolic" : ""}`}
        style={{ "--now": now, "--before": before }}
      >
        <span class="amount-held" />
        {before > now && <span class="amount-taken" />}
      </span>
      <code>
        {hasChanged && <span class="muted">{previousAmount.text} → </span>}
        {amount.text}
      </code>
    </div>
  );
}

/** A folded or merged chunk travels into its new home, and an unfolded one out of its old home. */
function animateMoves(list: HTMLElement, chunks: ChunkView[]): void {
  const rows = new Map(chunks.map(({ key }, index) => [key, list.children[index] as HTMLElement]));
  for (const { key, into, outOf } of chunks) {
    const [row, home] = [rows.get(key), rows.get(into ?? outOf ?? -1)];
    if (!row || !home) continue;
    const atHome = {
      transform: `translateY(${home.offsetTop - row.offsetTop}px) scale(0.8)`,
      opacity: 0,
    };
    const inPlace = { transform: "none", opacity: 1 };
    const frames =
      into === null
        ? [atHome, inPlace]
        : [inPlace, { ...atHome, offset: 0.7 }, { ...inPlace, opacity: 0, offset: 0.701 }, inPlace];
    row.animate(frames, { duration: into === null ? 600 : 900, easing: "ease-in-out" });
  }
}
