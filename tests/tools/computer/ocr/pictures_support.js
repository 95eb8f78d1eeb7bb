import { createCanvas } from "@napi-rs/canvas";
import * as fc from "fast-check";

/** A PNG of one background, or a transparent one, with whatever `draw(pen)` adds. */
export function picture(width, height, background, draw = () => {}) {
  const canvas = createCanvas(width, height);
  const pen = canvas.getContext("2d");
  pen.fillStyle = background;
  pen.fillRect(0, 0, width, height);
  draw(pen);
  return canvas.encodeSync("png");
}

/** Writes a text with its middle at x,y. */
export function write(pen, text, x, y, { size = 20, colour = "black" } = {}) {
  const font = `${size}px "Liberation Sans", Arial, sans-serif`;
  Object.assign(pen, { font, fillStyle: colour, textAlign: "center", textBaseline: "middle" });
  pen.fillText(text, x, y);
}

/** The same whole numbers from 0 to 255 on every run. */
export function randomBytes(count) {
  return fc.sample(fc.noBias(fc.nat(255)), { seed: 1, numRuns: count });
}

/** Changes each pixel's lightness by up to `depth`, as a scanner does. */
export function addGrain(pen, depth) {
  const image = pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
  randomBytes(image.width * image.height).forEach((byte, pixel) => {
    for (const channel of [0, 1, 2]) image.data[pixel * 4 + channel] += depth * (byte / 128 - 1);
  });
  pen.putImageData(image, 0, 0);
}
