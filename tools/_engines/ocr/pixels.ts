import { median } from "./boxes.ts";

/** RGBA, in memory that the workers share. */
export interface Pixels {
  data: Uint8ClampedArray;
  width: number;
  height: number;
}

/** The empty pixels around a picture, so that text which touches its sides has an edge there too. */
export const BORDER = 3;

/** Puts a background behind whatever is transparent: the picture's own, or else the opposite of what is drawn. */
export function flatten({ data, width, height }: Pixels): void {
  // The outermost drawn pixel of each row, on either side, as a picture that was straightened has empty corners.
  const rim: number[] = [];
  for (let row = 0; row < width * height; row += width) {
    let [first, last] = [row, row + width - 1];
    while (first < last && data[first * 4 + 3] < 255) first++;
    while (first < last && data[last * 4 + 3] < 255) last--;
    if (first < last) rim.push(first, last);
  }
  let background = [0, 1, 2].map((channel) => median(rim.map((at) => data[at * 4 + channel])));
  let [lightness, cover] = [0, 0];
  for (let at = 0; at < data.length; at += 4) {
    lightness += (data[at + 1] - 160) * data[at + 3];
    cover += data[at + 3] / 255;
  }
  const isCutOut = cover < 0.6 * (width - 2 * BORDER) * (height - 2 * BORDER) || rim.length === 0;
  if (isCutOut) background = Array(3).fill(lightness > 0 ? 0 : 255);
  for (let at = 0; at < data.length; at += 4) {
    const clear = 1 - data[at + 3] / 255;
    if (clear === 0) continue;
    for (let channel = 0; channel < 3; channel++) {
      data[at + channel] += (background[channel] - data[at + channel]) * clear;
    }
  }
}
