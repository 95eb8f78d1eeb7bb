import type { Image } from "@napi-rs/canvas";
import { ToolError } from "#base/errors.ts";
import { requireFile, stat } from "#base/files/entries.ts";
import { formatBytes } from "#base/text/strings.ts";
import { isCutShort } from "./cut_short.ts";

/** Decoded, a pixel takes four bytes, so this many take 400 MB. */
export const MAX_IMAGE_PIXELS = 100_000_000;
const MAX_FILE_BYTES = 128 * 1024 ** 2;

/**
 * By image-size's name for each. Not SVG: the decoder would open the files that one links to, past the path policy.
 * Not ICO: its header says nothing of the size of a PNG inside it, so the pixel limit would not hold.
 */
const READABLE: Record<string, string> = {
  png: "PNG",
  jpg: "JPEG",
  webp: "WebP",
  gif: "GIF",
  bmp: "BMP",
  avif: "AVIF",
};
const FORMAT_NAMES = Object.values(READABLE).join(", ");

/** A sentence for the `details` of a tool that loads images. */
export const IMAGE_LIMITS: string = `Reads ${FORMAT_NAMES}, up to ${MAX_IMAGE_PIXELS / 1e6} million pixels ` +
  `and ${formatBytes(MAX_FILE_BYTES)}.`;

export interface LoadedImage {
  /** Ready for `drawImage`. */
  image: Image;
  width: number;
  height: number;
  /** Such as "PNG" or "JPEG", judged by the content and not by the name. */
  format: string;
  sizeBytes: number;
  /** For `ctx.warn`, when only a part of the picture is there. */
  warning?: string;
}

/** Throws `too_large` for a picture over the pixel limit. `what` starts the sentence. */
export function requireWithinPixelLimit(width: number, height: number, what: string, next: string): void {
  if (width * height <= MAX_IMAGE_PIXELS) return;
  const limit = `${MAX_IMAGE_PIXELS / 1e6} million`;
  throw new ToolError("too_large", `${what} is ${width}x${height}, over the limit of ${limit} pixels.`, next);
}

/**
 * Decodes the image at an absolute path that the policy has already checked.
 * Special files, other kinds of file and images over the limits are refused before any decoding.
 */
export async function loadImageFile(path: string): Promise<LoadedImage> {
  const bytes = await readRegularFile(path);
  const { format, width, height } = await readHeader(bytes, path);
  requireWithinPixelLimit(width, height, path, "Scale it down or crop it with an image editor first.");
  const { loadImage } = await import("@napi-rs/canvas");
  const image = await loadImage(bytes).catch(() => {
    throw new ToolError("unsupported", `${path} is a damaged ${format} image.`, "Save or export it again.");
  });
  const warning = isCutShort(bytes, format)
    ? "The file is cut short or still being written, so a part of the picture may be blank."
    : undefined;
  return { image, width: image.width, height: image.height, format, sizeBytes: bytes.length, warning };
}

async function readRegularFile(path: string): Promise<Uint8Array> {
  const info = requireFile(stat(path), path);
  if (info.size > MAX_FILE_BYTES) {
    const cause = `${path} is ${formatBytes(info.size)}, over the limit of ${formatBytes(MAX_FILE_BYTES)}.`;
    throw new ToolError("too_large", cause, "Save a smaller copy first.");
  }
  return await Deno.readFile(path);
}

async function readHeader(
  bytes: Uint8Array,
  path: string,
): Promise<{ format: string; width: number; height: number }> {
  const { imageSize } = await import("image-size");
  const next = `These formats can be read: ${FORMAT_NAMES}.`;
  let header;
  try {
    header = imageSize(bytes);
  } catch {
    throw new ToolError("unsupported", `${path} is not an image, or its header is damaged.`, next);
  }
  const { type = "", width, height } = header;
  if (!READABLE[type]) {
    throw new ToolError(
      "unsupported",
      `${path} is in ${type.toUpperCase()} format, which cannot be read.`,
      next,
    );
  }
  return { format: READABLE[type], width, height };
}
