import type { Canvas, Image } from "@napi-rs/canvas";
import { ToolError } from "../../../policy/errors.ts";
import { type Box, heightOf, widthOf } from "./boxes.ts";
import { type Progress, readPixels } from "./crew.ts";
import { type OcrEntry, type ReadLine, toEntries } from "./entry.ts";
import { probeOcr } from "./languages.ts";
import { BORDER, type Pixels } from "./pixels.ts";

export type { OcrEntry } from "./entry.ts";

export interface RecognizeOptions {
  region?: { left: number; top: number; width: number; height: number };
  minConfidence?: number;
  /** Each line is enlarged to suit the models in any case. 3 and 4 also enlarge the picture first, for tiny text. */
  upscale?: number;
  /** Told how many of the lines have been read. */
  progress?: Progress;
}

/** A larger picture is scaled down to this, which bounds the memory in use. */
export const MAX_OCR_PIXELS = 25_000_000;

/** Settles when every call so far has ended. One call already uses the cores, and each takes a few hundred MB. */
let earlierCalls: Promise<unknown> = Promise.resolve();

async function inTurn<Value>(signal: AbortSignal, work: () => Promise<Value>): Promise<Value> {
  signal.throwIfAborted();
  const cancelled = Promise.withResolvers<never>();
  const cancel = (): void => cancelled.reject(signal.reason);
  signal.addEventListener("abort", cancel);
  const result = Promise.race([earlierCalls, cancelled.promise]).then(work);
  earlierCalls = Promise.allSettled([earlierCalls, result]).then(() => {});
  return await result.finally(() => signal.removeEventListener("abort", cancel));
}

function areaToRead({ width, height }: Image | Canvas, region: RecognizeOptions["region"]): Box {
  if (!region) return { left: 0, top: 0, right: width, bottom: height };
  const area = {
    left: Math.max(0, Math.round(region.left)),
    top: Math.max(0, Math.round(region.top)),
    right: Math.min(width, Math.round(region.left + region.width)),
    bottom: Math.min(height, Math.round(region.top + region.height)),
  };
  if (widthOf(area) > 0 && heightOf(area) > 0) return area;
  const cause = `The region holds no part of the picture, which is ${width}x${height}.`;
  throw new ToolError("invalid_arguments", cause, "Give a region inside it, or none.");
}

async function copyPixels(image: Image | Canvas, area: Box, scale: number): Promise<Pixels> {
  const { createCanvas } = await import("@napi-rs/canvas");
  const [across, down] = [widthOf(area) * scale, heightOf(area) * scale];
  const [width, height] = [Math.ceil(across) + 2 * BORDER, Math.ceil(down) + 2 * BORDER];
  const context = createCanvas(width, height).getContext("2d");
  context.imageSmoothingEnabled = scale !== 1;
  context.imageSmoothingQuality = "high";
  context.drawImage(image, area.left, area.top, widthOf(area), heightOf(area), BORDER, BORDER, across, down);
  const data = new Uint8ClampedArray(new SharedArrayBuffer(width * height * 4));
  data.set(context.getImageData(0, 0, width, height).data);
  return { data, width, height };
}

/** Reads the text in a picture. Boxes are in the whole picture's pixels, also when a region is given. */
export async function recognize(
  image: Image | Canvas,
  options: RecognizeOptions,
  signal: AbortSignal,
): Promise<OcrEntry[]> {
  const problem = probeOcr();
  if (problem) throw problem;
  const area = areaToRead(image, options.region);
  const readAt = async (scale: number): Promise<ReadLine[]> => {
    const lines = await readPixels(await copyPixels(image, area, scale), signal, options.progress);
    const x = (at: number): number =>
      Math.min(area.right, Math.max(area.left, area.left + (at - BORDER) / scale));
    const y = (at: number): number =>
      Math.min(area.bottom, Math.max(area.top, area.top + (at - BORDER) / scale));
    return lines.map(({ box, ...line }) => ({
      ...line,
      box: { left: x(box.left), top: y(box.top), right: x(box.right), bottom: y(box.bottom) },
    }));
  };
  const scale = Math.min(
    Math.max(1, (options.upscale ?? 2) / 2),
    Math.sqrt(MAX_OCR_PIXELS / (widthOf(area) * heightOf(area))),
  );
  const lines = await inTurn(signal, () => readAt(scale));
  return toEntries(lines, options.minConfidence ?? 0);
}
