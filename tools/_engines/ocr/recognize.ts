import type { Canvas, Image } from "@napi-rs/canvas";
import { Queue } from "#base/async/queue.ts";
import { areaOf, type Box, heightOf, widthOf } from "./boxes.ts";
import { OcrPool, type Progress } from "./pool.ts";
import { type OcrEntry, toEntries, worth } from "./entry.ts";
import { probeOcr } from "./languages.ts";
import { drawView } from "./view.ts";

export interface RecognizeOptions {
  /** The part to read, which must lie inside the picture. All of it if absent. */
  area?: Box;
  minConfidence?: number;
  /** Each line is enlarged to suit the models in any case. 3 and 4 also enlarge the picture first, for tiny text. */
  upscale?: number;
  /** Told how many of the lines have been read. */
  progress?: Progress;
}

/** A larger picture is scaled down to this, which bounds the memory in use. */
export const MAX_OCR_PIXELS = 25_000_000;

/** One call already uses the cores, and each takes a few hundred MB. */
const turns = new Queue();

/** Reads an area at one scale, after straightening and smoothing it if it is a scan. */
async function readArea(
  pool: OcrPool,
  image: Image | Canvas,
  area: Box,
  scale: number,
  options: RecognizeOptions,
): Promise<OcrEntry[]> {
  let view = await drawView(image, area, { scale, tilt: 0 });
  let layout = await pool.layOut(view.pixels);
  if (layout.advice) {
    view = await drawView(image, area, { ...layout.advice, scale: scale * layout.advice.scale });
    layout = await pool.layOut(view.pixels);
  }
  return toEntries(await pool.read(view.pixels, layout, options.progress), view.toPicture);
}

/** Reads the text in a picture. Boxes are in the whole picture's pixels, also when an area is given. */
export async function recognize(
  image: Image | Canvas,
  options: RecognizeOptions,
  signal: AbortSignal,
): Promise<OcrEntry[]> {
  const problem = probeOcr();
  if (problem) throw problem;
  const { area = { left: 0, top: 0, right: image.width, bottom: image.height } } = options;
  const scale = Math.min(Math.max(1, (options.upscale ?? 2) / 2), Math.sqrt(MAX_OCR_PIXELS / areaOf(area)));
  const entries = await turns.run(signal, async () => {
    const pool = new OcrPool(areaOf(area), signal);
    try {
      const sharp = await readArea(pool, image, area, scale, options);
      if (worth(sharp) >= 3 || Math.min(widthOf(area), heightOf(area)) < 100) return sharp;
      // Large text out of focus has no edges until it is made small.
      const small = await readArea(pool, image, area, scale / 5, options);
      return worth(small) > worth(sharp) ? small : sharp;
    } finally {
      pool.dismiss();
    }
  });
  return entries.filter(({ score }) => score >= (options.minConfidence ?? 0)).map((entry, index) => ({
    ...entry,
    index,
  }));
}
