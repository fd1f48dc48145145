// Turns the picture's rows and columns into coordinates.

import type { HeapObject, HeapPicture } from "../generated/types.ts";
import type { Point } from "../ui/Diagram.tsx";

export const WIDTH = 150;
export const LINE = 28;
export const MARGIN = 10;
export const BAND = 66;
const GAP = 34;
/** Room above a box for the variables that point to it. */
const HEAD = 42;
const TOP = 20;

export function cornerOf({ row, column }: HeapObject, { rowSize }: HeapPicture): Point {
  return { x: MARGIN + column * (WIDTH + GAP), y: TOP + HEAD + row * (rowSize * LINE + HEAD + 12) };
}

/** The lowest edge of any box. */
export function bottomOf(picture: HeapPicture): number {
  const edge = (object: HeapObject) => cornerOf(object, picture).y + picture.rowSize * LINE;
  return Math.max(TOP, ...picture.objects.map(edge)) + MARGIN;
}

export const FULL_WIDTH = 3 * WIDTH + 2 * GAP;

/** From a field to the box that it points to: the curve, and its last two control points. */
export function arrow(from: Point, box: Point): { path: string; near: Point; to: Point } {
  const isAhead = box.x > from.x;
  const to = { x: isAhead ? box.x : box.x + WIDTH, y: box.y + (isAhead ? LINE / 2 : 6) };
  const near = { x: to.x + (isAhead ? -26 : 30), y: to.y - (isAhead ? 0 : 14) };
  const path = `M${from.x} ${from.y}C${from.x + 40} ${from.y} ${near.x} ${near.y} ${to.x} ${to.y}`;
  return { path, near, to };
}
