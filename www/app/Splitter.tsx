import type { Signal } from "@preact/signals";

const [LEAST, MOST] = [20, 80];

/** Sets the percentage of its parent's width that the pane before it takes. */
export function Splitter({ share }: { share: Signal<number> }) {
  const set = (percent: number) => {
    share.value = Math.round(Math.min(MOST, Math.max(LEAST, percent)));
  };
  const drag = (event: PointerEvent) => {
    const handle = event.currentTarget as HTMLElement;
    if (event.type === "pointerdown") handle.setPointerCapture(event.pointerId);
    const panes = handle.parentElement?.getBoundingClientRect();
    if (panes && handle.hasPointerCapture(event.pointerId)) {
      set((100 * (event.clientX - panes.left)) / panes.width);
    }
  };
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label="Width of the program"
      aria-orientation="vertical"
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      aria-valuenow={share.value}
      onPointerDown={drag}
      onPointerMove={drag}
      onKeyDown={({ key }) => set(share.value + ({ ArrowLeft: -5, ArrowRight: 5 }[key] ?? 0))}
    />
  );
}
