import type { Canvas, Image } from "@napi-rs/canvas";
import { ToolError } from "../../../policy/errors.ts";
import { workerUrl } from "../../installation.ts";
import { type OcrEntry, type ReadLine, toEntries } from "./entry.ts";
import { languageFiles, probeOcr } from "./languages.ts";

export type { OcrEntry } from "./entry.ts";

export interface RecognizeOptions {
  region?: { left: number; top: number; width: number; height: number };
  minConfidence?: number;
  upscale?: number;
}

/** Reads the text in a picture. Boxes are in the whole picture's pixels, also when a region is given. */
export async function recognize(
  image: Image | Canvas,
  options: RecognizeOptions,
  signal: AbortSignal,
): Promise<OcrEntry[]> {
  const problem = probeOcr();
  if (problem) throw problem;
  const { left, top, width, height } = options.region ??
    { left: 0, top: 0, width: image.width, height: image.height };
  const scale = options.upscale ?? 2;
  const { createCanvas } = await import("@napi-rs/canvas");
  const canvas = createCanvas(width * scale, height * scale);
  canvas.getContext("2d").drawImage(image, left, top, width, height, 0, 0, canvas.width, canvas.height);
  const png = await canvas.encode("png");
  signal.throwIfAborted();
  const worker = new Worker(workerUrl("tools/computer/ocr/ocr.worker.ts"), { type: "module" });
  const lines = await new Promise<ReadLine[]>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => (event.preventDefault(), reject(new ToolError("failed", event.message)));
    worker.postMessage({ png, files: languageFiles() });
  }).finally(() => worker.terminate());
  return toEntries(
    lines.filter(({ score }) => score >= (options.minConfidence ?? 0)).map(({ box, ...line }) => ({
      ...line,
      box: {
        left: left + box.left / scale,
        right: left + box.right / scale,
        top: top + box.top / scale,
        bottom: top + box.bottom / scale,
      },
    })),
  );
}
