// Draws a line's ink as tesseract's models were trained on it: black on white, at their own height.
import { type Box, heightOf, widthOf } from "./boxes.ts";
import type { Ink } from "./ink.ts";

/** One grey byte a pixel. */
export interface Strip {
  grey: Uint8ClampedArray;
  width: number;
  height: number;
  /** The blank columns at each end. */
  margin: number;
}

export interface StripStyle {
  height: number;
  margin: number;
  /** The share of the height that the text takes. */
  fill: number;
  /** Above 1 widens the characters. */
  stretch: number;
  /** Above 1 thins the strokes, and below 1 thickens them. */
  gamma: number;
}

function lanczos(distance: number): number {
  const angle = Math.PI * distance;
  return Math.abs(distance) >= 3
    ? 0
    : distance === 0
    ? 1
    : 3 * Math.sin(angle) * Math.sin(angle / 3) / angle ** 2;
}

/** Resamples each row to `count` values, starting at `origin`, and returns rows as columns: twice does both directions. */
function resampleAndTurn(
  source: Float32Array,
  length: number,
  origin: number,
  scale: number,
  count: number,
): Float32Array {
  const rows = source.length / length;
  const turned = new Float32Array(rows * count);
  const reach = Math.max(1, 1 / scale);
  for (let to = 0; to < count; to++) {
    const centre = origin + (to + 0.5) / scale - 0.5;
    for (
      let from = Math.max(0, Math.ceil(centre - 3 * reach));
      from < length && from <= centre + 3 * reach;
      from++
    ) {
      const weight = lanczos((from - centre) / reach) / reach;
      for (let row = 0; row < rows; row++) turned[to * rows + row] += weight * source[row * length + from];
    }
  }
  return turned;
}

export function drawStrip(ink: Ink, text: Box, { height, margin, fill, stretch, gamma }: StripStyle): Strip {
  const down = height * fill / heightOf(text);
  const across = down * stretch;
  const width = Math.round(widthOf(text) * across) + 2 * margin;
  const columns = resampleAndTurn(
    ink.amounts,
    widthOf(ink),
    text.left - ink.left - margin / across,
    across,
    width,
  );
  const amounts = resampleAndTurn(
    columns,
    heightOf(ink),
    text.top - ink.top - height * (1 - fill) / 2 / down,
    down,
    height,
  );
  const grey = new Uint8ClampedArray(amounts.length);
  for (let at = 0; at < grey.length; at++) {
    grey[at] = amounts[at] > 0 ? 255 - 255 * amounts[at] ** gamma : 255;
  }
  return { grey, width, height, margin };
}
