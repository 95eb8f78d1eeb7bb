import type { Canvas, Image } from "@napi-rs/canvas";
import type { Point } from "#base/values/geometry.ts";
import { type Box, heightOf, widthOf } from "./boxes.ts";
import type { Adjustment } from "./layout.ts";
import { BORDER, type Pixels } from "./pixels.ts";

/** A part of a picture as the engine sees it, and the way back to the picture's own pixels. */
export interface OcrView {
  pixels: Pixels;
  toPicture(point: Point): Point;
}

export async function drawView(
  image: Image | Canvas,
  area: Box,
  { scale, tilt }: Adjustment,
): Promise<OcrView> {
  const { createCanvas } = await import("@napi-rs/canvas");
  const [across, down] = [widthOf(area), heightOf(area)];
  const [cos, sin] = [Math.cos(tilt), Math.sin(tilt)];
  const width = Math.ceil((across * cos + down * Math.abs(sin)) * scale) + 2 * BORDER;
  const height = Math.ceil((down * cos + across * Math.abs(sin)) * scale) + 2 * BORDER;
  const context = createCanvas(width, height).getContext("2d");
  context.imageSmoothingEnabled = scale !== 1 || tilt !== 0;
  // Unlike "high", this averages all the pixels when it scales down.
  context.imageSmoothingQuality = scale < 1 ? "medium" : "high";
  context.translate(width / 2, height / 2);
  context.rotate(-tilt);
  context.scale(scale, scale);
  context.drawImage(image, area.left, area.top, across, down, -across / 2, -down / 2, across, down);
  const data = new Uint8ClampedArray(new SharedArrayBuffer(width * height * 4));
  data.set(context.getImageData(0, 0, width, height).data);
  return {
    pixels: { data, width, height },
    toPicture(point) {
      const [x, y] = [(point.x - width / 2) / scale, (point.y - height / 2) / scale];
      return {
        x: area.left + Math.min(across, Math.max(0, across / 2 + x * cos - y * sin)),
        y: area.top + Math.min(down, Math.max(0, down / 2 + x * sin + y * cos)),
      };
    },
  };
}
