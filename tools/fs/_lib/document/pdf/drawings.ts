// Tells a page's charts and diagrams from its tables, frames and shading. A PDF has only paths for all of them.
import { bracketed } from "../markdown.ts";
import type { Inset } from "./lines.ts";
import type { Box, Piece } from "./pieces.ts";

/** One painted path. */
export interface Shape {
  box: Box;
  isFilled: boolean;
  /** It is mostly slanted or curved. The lines of a table are not, and a frame only at its corners. */
  isFree: boolean;
}

// In points. Shapes that are closer than the gap belong together, and a smaller whole is an icon or a logo.
const GAP = 36;
const MIN_SIDE = 48;
const MIN_BAR_THICKNESS = 3;
const MIN_BARS = 3;
const FREE_SHARE = 0.4;
const LEAST_SLOPE = 0.002;
/** By PDF.js's code for a part of a path: move, line, cubic curve, quadratic curve, close. */
const NUMBERS_AFTER_CODE = [2, 2, 6, 4, 0];

export function isFreePath(path: ArrayLike<number>): boolean {
  let [x, y, all, free] = [0, 0, 0, 0];
  for (let at = 0; at < path.length;) {
    const code = path[at];
    at += 1 + NUMBERS_AFTER_CODE[code];
    if (NUMBERS_AFTER_CODE[code] === 0) continue;
    const [across, up] = [Math.abs(path[at - 2] - x), Math.abs(path[at - 1] - y)];
    [x, y] = [path[at - 2], path[at - 1]];
    if (code === 0) continue;
    all += across + up;
    if (Math.min(across, up) > LEAST_SLOPE * Math.max(across, up)) free += across + up;
  }
  return free > FREE_SHARE * all;
}

/** A mark for each group of free shapes or bars. */
export function drawingsOf(shapes: Shape[], pieces: Piece[]): Inset[] {
  const groups: Box[] = [];
  for (
    let box of [...shapes.filter(({ isFree }) => isFree).map(({ box }) => box), ...barsOf(shapes, pieces)]
  ) {
    for (let at; (at = groups.findIndex((group) => isNear(group, box))) >= 0;) {
      box = around([box, ...groups.splice(at, 1)]);
    }
    groups.push(box);
  }
  return groups.filter((box) => Math.min(box[2] - box[0], box[3] - box[1]) >= MIN_SIDE)
    .map((box) => ({ text: bracketed("drawing"), box }));
}

/** The box around each row of bars: equally thick, on one base, and of several lengths. Shading has text on it. */
function barsOf(shapes: Shape[], pieces: Piece[]): Box[] {
  const filled = shapes.filter(({ isFilled, isFree }) => isFilled && !isFree).map(({ box }) => box);
  const middles = pieces.map(middleOf);
  const hasText = (box: Box): boolean =>
    middles.some(([x, y]) => x >= box[0] && x < box[2] && y >= box[1] && y < box[3]);
  // `along` is the axis in which the bars grow.
  return [0, 1].flatMap((along) => {
    const thicknessOf = (box: Box): number => Math.round(box[3 - along] - box[1 - along]);
    const thick = filled.filter((box) => thicknessOf(box) >= MIN_BAR_THICKNESS);
    return [...Map.groupBy(thick, (box) => `${Math.round(box[along])} ${thicknessOf(box)}`).values()]
      .filter((row) => new Set(row.map((box) => Math.round(box[along + 2]))).size >= MIN_BARS)
      .filter((row) => row.filter(hasText).length < row.length / 2)
      .map(around);
  });
}

/** On the page, whichever way the text runs. */
function middleOf({ start, end, baseline, size, angle }: Piece): [x: number, y: number] {
  const [along, across, turn] = [(start + end) / 2, baseline + size / 3, angle * Math.PI / 180];
  return [along * Math.cos(turn) - across * Math.sin(turn), along * Math.sin(turn) + across * Math.cos(turn)];
}

function isNear(a: Box, b: Box): boolean {
  return a[0] - b[2] < GAP && b[0] - a[2] < GAP && a[1] - b[3] < GAP && b[1] - a[3] < GAP;
}

function around(boxes: Box[]): Box {
  return boxes.reduce((a, b) => a.map((edge, at) => (at < 2 ? Math.min : Math.max)(edge, b[at])));
}
