// Lifts one line off its background, whatever the colours, as the amount of ink at each pixel.
import { around, type Box, heightOf, median, padded, widthOf } from "./boxes.ts";
import { splitAtGaps, type TextLine } from "./lines.ts";
import type { Owners } from "./edges.ts";
import type { Pixels } from "./pixels.ts";

/** Amounts from 0 to 1 for a part of the picture, row by row. */
export interface Ink extends Box {
  amounts: Float32Array;
}

/** The commonest colour just outside a box. */
function backgroundAround(box: Box, { data, width, height }: Pixels, owners: Owners): number[] {
  const { left, top, right, bottom } = padded(box, 1, 1);
  const rim: number[] = [];
  const take = (x: number, y: number): void => {
    if (x >= 0 && x < width && y >= 0 && y < height) rim.push(y * width + x);
  };
  for (let x = left; x < right; x++) [top + 1, bottom - 1].forEach((y) => take(x, y));
  for (let y = top; y < bottom; y++) [left, right - 1].forEach((x) => take(x, y));
  const calm = rim.filter((at) => owners[at] === 0);
  return [0, 1, 2].map((channel) =>
    median((calm.length > 3 ? calm : rim).map((at) => data[at * 4 + channel]))
  );
}

/** Each word is measured against its own background and its own darkest ink, as links and highlights differ from their line. */
export function liftInk(line: TextLine, pixels: Pixels, owners: Owners): Ink {
  const { left, top, right, bottom } = line;
  const ink = { left, top, right, bottom, amounts: new Float32Array(widthOf(line) * heightOf(line)) };
  const own = new Set(line.blobs.map(({ id }) => id));
  const { data } = pixels;
  const words = splitAtGaps(line, 1);
  const peaks = words.map((word) => {
    const background = backgroundAround(word, pixels, owners);
    const places: number[] = [];
    for (let y = word.top; y < word.bottom; y++) {
      for (let at = y * pixels.width + word.left; at < y * pixels.width + word.right; at++) {
        if (owners[at] === 0 || own.has(owners[at])) places.push(at);
      }
    }
    // Only a change towards the ink's colour counts, which leaves out much of a scan's grain and a JPEG's ripples.
    const towards = background.map((level, channel) =>
      places.reduce((sum, at) => sum + data[at * 4 + channel] - level, 0) * (channel === 1 ? 2 : 1)
    );
    const length = Math.hypot(...towards) || 1;
    let peak = 1;
    for (const at of places) {
      const amount = towards.reduce((sum, weight, channel) =>
        sum + weight * (data[at * 4 + channel] - background[channel]), 0) / length;
      ink.amounts[(Math.floor(at / pixels.width) - top) * widthOf(line) + at % pixels.width - left] = amount;
      peak = Math.max(peak, amount);
    }
    return peak;
  });
  words.forEach((word, index) => {
    // A lone thin letter never reaches its full colour, so neighbours have a say.
    const peak = Math.max(peaks[index], 0.85 * Math.max(...peaks.slice(Math.max(0, index - 1), index + 2)));
    for (let row = 0; row < ink.amounts.length; row += widthOf(line)) {
      for (let at = row + word.left - left; at < row + word.right - left; at++) {
        ink.amounts[at] = Math.max(0, (ink.amounts[at] / peak - 0.06) / 0.94);
      }
    }
  });
  eraseUnderlines(ink);
  return ink;
}

/** An underline is a run of even ink near the bottom that is longer than any character is wide. */
function eraseUnderlines(ink: Ink): void {
  const [width, height, { amounts }] = [widthOf(ink), heightOf(ink), ink];
  for (let y = Math.floor(height * 0.7); y < height; y++) {
    const runs: [number, number][] = [];
    for (
      let start = y * width, end = start;
      start < (y + 1) * width;
      start = end = Math.max(end, start + 1)
    ) {
      while (
        end < (y + 1) * width && amounts[end] > 0.3 && Math.abs(amounts[end] - amounts[start]) < 0.04
      ) end++;
      if (end - start >= height * 0.35) runs.push([start, end]);
    }
    const long = runs.filter(([start, end]) => end - start > height * 1.25);
    if (long.length === 0) continue;
    // Browsers break the line around descenders, which leaves short pieces beside the long one.
    for (const [start, end] of runs) {
      const isPiece = long.some(([from, to]) => Math.max(from - end, start - to) < height * 3) &&
        amounts.subarray(start - width, end - width).filter((amount) => amount > 0.3).length <
          (end - start) * 0.3;
      if (!isPiece && end - start <= height * 1.25) continue;
      // Chinese characters reach into the underline, so strokes that come from above keep their ends.
      for (let at = Math.max(y * width, start - 1); at < Math.min((y + 1) * width, end + 1); at++) {
        amounts[at] = Math.min(
          amounts[at],
          Math.max(amounts[at - width] * 0.5, Math.min(amounts[at - width], amounts[at + width] ?? 0)),
        );
      }
    }
  }
}

/** The smallest box that holds the ink, in the picture's pixels, or undefined if there is none. */
export function inkBox(ink: Ink): Box | undefined {
  const box = around([]);
  const width = widthOf(ink);
  ink.amounts.forEach((amount, at) => {
    if (amount < 0.25) return;
    const x = ink.left + at % width, y = ink.top + Math.floor(at / width);
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x + 1);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y + 1);
  });
  return box.right > box.left ? box : undefined;
}

/** How many strokes an upright line through the ink meets on average. Chinese has more than Latin. */
export function strokesCrossed(ink: Ink): number {
  const width = widthOf(ink);
  let [strokes, columns] = [0, 0];
  for (let x = 0; x < width; x++) {
    const before = strokes;
    let [extreme, inStroke] = [0, false];
    for (let at = x; at < ink.amounts.length; at += width) {
      const amount = ink.amounts[at];
      const change = inStroke ? extreme - amount : amount - extreme;
      if (change > 0.25) strokes += Number(inStroke = !inStroke);
      if (change > 0.25 || change < 0) extreme = amount;
    }
    if (strokes > before) columns++;
  }
  return strokes / columns;
}
