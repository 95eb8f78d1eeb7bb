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
  const rim: number[] = [];
  for (let x = BORDER; x < width - BORDER; x++) {
    rim.push(BORDER * width + x, (height - BORDER - 1) * width + x);
  }
  for (let y = BORDER; y < height - BORDER; y++) rim.push(y * width + BORDER, (y + 1) * width - BORDER - 1);
  let background = [0, 1, 2, 3].map((channel) => median(rim.map((at) => data[at * 4 + channel])));
  if (background[3] < 255) {
    let lightness = 0;
    for (let at = 0; at < data.length; at += 4) lightness += (data[at + 1] - 160) * data[at + 3];
    background = Array(3).fill(lightness > 0 ? 0 : 255);
  }
  for (let at = 0; at < data.length; at += 4) {
    const clear = 1 - data[at + 3] / 255;
    if (clear === 0) continue;
    for (let channel = 0; channel < 3; channel++) {
      data[at + channel] += (background[channel] - data[at + channel]) * clear;
    }
  }
}
