import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { pathField } from "../fields.ts";
import { counted, formatBytes } from "#base/text/strings.ts";
import { type Context, defineTool } from "../tool.ts";
import { FontFiles } from "./_lib/font_files.ts";
import {
  type CanvasContext,
  chooseFormat,
  createCanvasContext,
  MAX_IMAGE_PIXELS,
  missingFontWarning,
  Pace,
  requireColour,
  requireWithinPixelLimit,
  savePicture,
} from "../_engines/canvas/mod.ts";
import { drawShape, MAX_CORNERS, SHAPE, type Shape } from "./_lib/shapes.ts";

const side = z.number().int().min(1).max(20_000).default(1024);

/** One bad shape must not cost the caller the whole picture, so it passes validation as the reason to skip it. */
const shapeOrReason = SHAPE.catch(({ error: { issues: [{ path, message }] } }) =>
  `${path.length > 0 ? `${path.join(".")}: ` : ""}${message}.` as unknown as Shape
);

export default defineTool({
  name: "img_draw",
  level: "L2",
  description: "Draw shapes and text into a PNG, JPEG or WebP file. " +
    "line, rectangle and ellipse take x1,y1,x2,y2 (inclusive pixels); polygon takes points [[x,y]]; " +
    "text takes its top-left x,y. Colours are CSS. Returns a preview.",
  details: `A picture has at most ${MAX_IMAGE_PIXELS / 1e6} million pixels, ` +
    `and a polygon ${MAX_CORNERS} points. Shapes are drawn in order. ` +
    "One that cannot be drawn is left out, and `skipped` says why; the CLI then exits with 1.",
  input: z.object({
    path: pathField("write"),
    width: side,
    height: side,
    background: z.string().default("#ffffff"),
    format: z.string().optional().describe("Default: by extension, else PNG"),
    shapes: z.array(shapeOrReason).default([]),
  }),
  examples: [{
    path: "badge.png",
    width: 200,
    height: 60,
    shapes: [
      { type: "rectangle", x2: 199, y2: 59, fill: "gold" },
      { type: "text", x: 16, y: 18, text: "Passed 通过" },
    ],
  }],
  async run({ path, width, height, background, shapes, format: asked }, ctx) {
    requireWithinPixelLimit(width, height, "The picture", "Lower width or height.");
    const format = chooseFormat(path, Math.max(width, height), asked);
    const { canvas, context } = await createCanvasContext(width, height);
    context.fillStyle = requireColour(context, background, "background");
    context.fillRect(0, 0, width, height);
    const fonts = new FontFiles();
    try {
      const skipped = await drawAll(context, shapes, fonts, ctx);
      const saved = await savePicture(canvas, path, format, ctx);
      return { path, format, width, height, shape_count: shapes.length - skipped.length, skipped, ...saved };
    } finally {
      await fonts.release();
    }
  },
  cli: { positionals: ["path"], exitCode: ({ skipped }) => skipped.length > 0 ? 1 : 0 },
  render: ({ path, format, width, height, shape_count, size_bytes }, view) =>
    `Drew ${counted(shape_count, "shape")} into ${view.path(path)} ` +
    `(${format}, ${width}x${height}, ${formatBytes(size_bytes)}).`,
  notes: ({ skipped }) => skipped.map((reason) => `Skipped ${reason}`),
});

/** Returns why each shape that is left out was. */
async function drawAll(
  context: CanvasContext,
  shapes: (Shape | string)[],
  fonts: FontFiles,
  ctx: Context,
): Promise<string[]> {
  const skipped: string[] = [];
  const systemFontTexts: string[] = [];
  const known = Object.keys(SHAPE.shape);
  const pace = new Pace(context, ctx.signal);
  for (const [index, shape] of shapes.entries()) {
    try {
      if (typeof shape === "string") throw new ToolError("invalid_arguments", shape);
      drawShape(context, shape, await fonts.family(shape.font_path));
      await pace.drew(shape.points?.length ?? 1);
      if (!shape.font_path) systemFontTexts.push(shape.text);
      for (const key of Object.keys(shape).filter((key) => !known.includes(key))) {
        ctx.warn(`Shapes have no "${key}", so it was ignored. ${didYouMean(key, known)}`.trim());
      }
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      skipped.push(`shapes[${index}]: ${error.message}`);
    }
  }
  const warning = await missingFontWarning(systemFontTexts);
  if (warning) ctx.warn(warning);
  return skipped;
}
