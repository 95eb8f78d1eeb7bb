import * as z from "zod";
import { pathField } from "../fields.ts";
import { formatBytes } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { IMAGE_LIMITS, loadImageFile, makePreview, PREVIEW_SIDE } from "../_engines/canvas/mod.ts";

export default defineTool({
  name: "img_read",
  level: "L1",
  description: "Look at an image file, scaled down to fit.",
  details: `${IMAGE_LIMITS} An animation shows its first frame, and transparency shows as white. ` +
    "The CLI prints the facts alone.",
  input: z.object({
    path: pathField("read"),
    max_side: z.number().int().min(16).max(4096).default(PREVIEW_SIDE).describe("The longer side, in pixels"),
  }),
  examples: [{ path: "screenshot.png" }],
  async run({ path, max_side }, ctx) {
    const { image, format, width, height, sizeBytes, warning } = await loadImageFile(path);
    if (warning) ctx.warn(warning);
    const preview = await makePreview(image, max_side);
    ctx.showPicture(preview.picture);
    const shown = { shown_width: preview.width, shown_height: preview.height, scale: preview.scale };
    return { path, format, width, height, size_bytes: sizeBytes, ...shown };
  },
  cli: { positionals: ["path"] },
  render({ path, format, width, height, size_bytes, shown_width, shown_height, scale }, view) {
    const facts = `${view.path(path)}: ${format}, ${width}x${height}, ${formatBytes(size_bytes)}`;
    if (scale === 1 || view.entrance === "cli") return facts;
    const factor = Number((1 / scale).toPrecision(4));
    return `${facts}\nShown at ${shown_width}x${shown_height}; multiply its coordinates by ${factor}.`;
  },
});
