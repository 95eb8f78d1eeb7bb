// Finds a page's pictures, shapes and thin lines in PDF.js's list of drawing operations.
import { bracketed } from "../markdown.ts";
import { isFreePath, type Shape } from "./drawings.ts";
import type { Inset } from "./lines.ts";
import type { Box, Widths } from "./pieces.ts";

export interface Graphics {
  pictures: Inset[];
  shapes: Shape[];
  /** Thin level or upright lines, of which some may strike text out. */
  rules: Box[];
  widths: Widths;
}

type Matrix = ArrayLike<number>;

// In points. A smaller picture is a bullet, a letter or a piece of a border.
const MIN_PICTURE_SIDE = 24;
const MAX_RULE_WIDTH = 2;

function product(m: Matrix, n: Matrix): Matrix {
  const column = (at: number): number[] => [m[0] * n[at] + m[2] * n[at + 1], m[1] * n[at] + m[3] * n[at + 1]];
  const [x, y] = column(4);
  return [...column(0), ...column(2), x + m[4], y + m[5]];
}

function placed(box: ArrayLike<number>, m: Matrix): Box {
  const xs = [0, 2].map((at) => m[0] * box[at] + m[2] * box[at + 1] + m[4]);
  const ys = [0, 2].map((at) => m[1] * box[at] + m[3] * box[at + 1] + m[5]);
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export function graphicsOf(
  // deno-lint-ignore no-explicit-any
  { fnArray: operations, argsArray }: { fnArray: number[]; argsArray: any[] },
  OPS: Record<string, number>,
): Graphics {
  const found: Graphics = { pictures: [], shapes: [], rules: [], widths: new Map() };
  const drawNothing = [
    OPS.setGState,
    OPS.dependency,
    OPS.beginMarkedContent,
    OPS.beginMarkedContentProps,
    OPS.endMarkedContent,
  ];
  const saved: Matrix[] = [];
  let matrix: Matrix = [1, 0, 0, 1, 0, 0];
  let previous = -1;
  operations.forEach((operation, at) => {
    const args = argsArray[at];
    if (operation === OPS.save || operation === OPS.paintFormXObjectBegin) {
      saved.push(matrix);
      if (args?.[0]) matrix = product(matrix, args[0]);
    } else if (operation === OPS.transform) matrix = product(matrix, args);
    else if (operation === OPS.restore || operation === OPS.paintFormXObjectEnd) {
      // PDF.js is told to drop every picture, as decoding them is slow. The operation that placed one remains,
      // with nothing drawn after it.
      const box = placed([0, 0, 1, 1], matrix);
      const isLarge = Math.min(box[2] - box[0], box[3] - box[1]) >= MIN_PICTURE_SIDE;
      if (previous === OPS.transform && isLarge) found.pictures.push({ text: bracketed("picture"), box });
      matrix = saved.pop() ?? matrix;
    } else if (operation === OPS.constructPath && args[0] !== OPS.endPath && args[2]) {
      const box = placed(args[2], matrix);
      const sides = [box[2] - box[0], box[3] - box[1]];
      if (Math.min(...sides) <= MAX_RULE_WIDTH && Math.max(...sides) > MAX_RULE_WIDTH) found.rules.push(box);
      const isFilled = args[0] !== OPS.stroke && args[0] !== OPS.closeStroke;
      found.shapes.push({ box, isFilled, isFree: isFreePath(args[1][0] ?? []) });
    } else if (operation === OPS.showText) {
      for (const glyph of args[0]) if (glyph?.unicode) found.widths.set(glyph.unicode, glyph.width);
    }
    if (!drawNothing.includes(operation)) previous = operation;
  });
  return found;
}
