import assert from "node:assert/strict";
import fs from "node:fs";
import { createCanvas, loadImage } from "@napi-rs/canvas";

/** Decodes a picture from a path or from bytes. Colours are spelled as `#rrggbb`, with `aa` when not opaque. */
export async function pixelsOf(source) {
  const image = await loadImage(typeof source === "string" ? fs.readFileSync(source) : source);
  const { width, height } = image;
  const pen = createCanvas(width, height).getContext("2d");
  pen.drawImage(image, 0, 0);
  const bytes = new Uint8Array(pen.getImageData(0, 0, width, height).data.buffer);
  const hex = bytes.toHex();
  const at = (x, y) => `#${hex.substr((y * width + x) * 8, 8).replace(/ff$/, "")}`;
  /** The inclusive box around the pixels whose colour passes, and their number. */
  const extent = (passes) => {
    const found = { left: Infinity, top: Infinity, right: -1, bottom: -1, count: 0 };
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        if (!passes(at(x, y))) continue;
        found.left = Math.min(found.left, x);
        found.top = Math.min(found.top, y);
        found.right = Math.max(found.right, x);
        found.bottom = y;
        found.count++;
      }
    }
    return found;
  };
  return {
    width,
    height,
    hex,
    at,
    where: (colour) => extent((each) => each === colour),
    ink: () => extent((each) => each !== "#ffffff"),
  };
}

/** The one image block of an MCP reply. */
export function pictureIn({ content }) {
  const blocks = content.filter(({ type }) => type === "image");
  assert.equal(blocks.length, 1, content[0].text);
  return pixelsOf(Uint8Array.fromBase64(blocks[0].data));
}
