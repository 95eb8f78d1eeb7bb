import { extname } from "node:path";
import type { Canvas } from "@napi-rs/canvas";
import { ToolError } from "#base/errors.ts";
import { transact } from "../transaction/mod.ts";
import type { Context } from "../../tool.ts";
import { createCanvasContext } from "./context.ts";
import { makePreview } from "./preview.ts";

export type ImageFormat = "PNG" | "JPEG" | "WEBP";

const FORMATS = new Map<string, ImageFormat>([
  ["PNG", "PNG"],
  ["JPG", "JPEG"],
  ["JPEG", "JPEG"],
  ["WEBP", "WEBP"],
]);
/** A PNG under one of these names would mislead whatever opens it. */
const OTHER_PICTURE_FORMAT = /^(GIF|BMP|TIFF?|ICO|SVG|PDF|EPS|AVIF|HEIC)$/;
const WEBP_LONGEST_SIDE = 16_383;
const QUALITY = 92;
/** Enough to check a drawing by, at under half the tokens of a full-sized picture. */
const PREVIEW_SIDE = 1024;

/** The format that was asked for, else the one that the name ends in, else PNG. */
export function chooseFormat(path: string, longestSide: number, asked?: string): ImageFormat {
  const name = (asked || extname(path)).replace(/^\./, "").toUpperCase();
  if (!FORMATS.has(name) && (asked || OTHER_PICTURE_FORMAT.test(name))) {
    throw new ToolError("invalid_arguments", `${name} pictures cannot be written.`, "Use PNG, JPEG or WebP.");
  }
  if (name === "WEBP" && longestSide > WEBP_LONGEST_SIDE) {
    throw new ToolError("too_large", `WebP holds at most ${WEBP_LONGEST_SIDE} pixels a side.`, "Use PNG.");
  }
  return FORMATS.get(name) ?? "PNG";
}

/** Writes the canvas through the common write path, and puts a preview into the reply. */
export async function savePicture(
  canvas: Canvas,
  path: string,
  format: ImageFormat,
  ctx: Context,
): Promise<{ size_bytes: number; change_id: string | null }> {
  const bytes = await encode(canvas, format);
  ctx.signal.throwIfAborted();
  const { change_id } = await transact(ctx, {}, (plan) => plan.writeFile(path, bytes));
  if (ctx.settings.entrance === "mcp") ctx.showPicture((await makePreview(canvas, PREVIEW_SIDE)).picture);
  return { size_bytes: bytes.length, change_id };
}

async function encode(canvas: Canvas, format: ImageFormat): Promise<Uint8Array> {
  if (format === "PNG") return await canvas.encode("png");
  if (format === "WEBP") return await canvas.encode("webp", QUALITY);
  // JPEG has no transparency, and its encoder would make that black.
  const { canvas: flat, context } = await createCanvasContext(canvas.width, canvas.height);
  context.fillStyle = "#ffffff";
  context.fillRect(0, 0, flat.width, flat.height);
  context.drawImage(canvas, 0, 0);
  return await flat.encode("jpeg", QUALITY);
}
