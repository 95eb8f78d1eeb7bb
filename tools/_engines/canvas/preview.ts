import type { Canvas, Image } from "@napi-rs/canvas";
import type { Picture } from "../../tool.ts";

/** Models shrink larger pictures themselves, and then nobody knows by how much. */
export const PREVIEW_SIDE = 1568;
/** A PNG larger than this is a photograph, which JPEG carries in a fraction of the bytes. */
const MAX_PNG_BYTES = 750_000;
const JPEG_QUALITY = 85;

export interface Preview {
  /** For `ctx.showPicture`. */
  picture: Picture;
  width: number;
  height: number;
  /** The preview's size over the source's, at most 1. Divide a point in the preview by it to get the source's. */
  scale: number;
}

/** A canvas or image as a picture for a model: its longer side at most `longestSide`, never enlarged. */
export async function makePreview(source: Canvas | Image, longestSide = PREVIEW_SIDE): Promise<Preview> {
  const { createCanvas } = await import("@napi-rs/canvas");
  const scale = Math.min(1, longestSide / Math.max(source.width, source.height));
  const width = Math.max(1, Math.round(source.width * scale));
  const height = Math.max(1, Math.round(source.height * scale));
  const canvas = createCanvas(width, height);
  const context = canvas.getContext("2d");
  // Clients disagree on what lies behind transparent pixels, and black would hide dark lines.
  context.fillStyle = "#ffffff";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingEnabled = scale < 1;
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, width, height);
  const png = await canvas.encode("png");
  const picture: Picture = png.length <= MAX_PNG_BYTES
    ? { data: png, mimeType: "image/png" }
    : { data: await canvas.encode("jpeg", JPEG_QUALITY), mimeType: "image/jpeg" };
  return { picture, width, height, scale };
}
