import { join } from "node:path";
import type { Canvas } from "@napi-rs/canvas";
import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { pathField, rare } from "../fields.ts";
import {
  chooseFormat,
  makePreview,
  MAX_IMAGE_PIXELS,
  missingFontWarning,
  requireWithinPixelLimit,
  savePicture,
} from "../_engines/canvas/mod.ts";
import { counted } from "#base/text/strings.ts";
import { type Context, defineTool } from "../tool.ts";
import {
  gatherLines,
  MAX_MARKED_POINTS,
  MAX_POINTS,
  MAX_SERIES,
  NUMBERS,
  SERIES,
} from "./_lib/chart/lines.ts";
import { isChineseLocale } from "../_engines/ask/mod.ts";
import { picturePage } from "./_lib/picture/window.ts";
import { showPage } from "../_engines/chromium/mod.ts";

const WINDOW_SIDE = 1200;
const inches = z.number().int().min(2).max(30).describe("Inches");

export default defineTool({
  name: "ui_line_chart",
  level: "L2",
  description:
    "Save a line chart of y, or of named series, and return a preview. Styles take matplotlib's codes.",
  details:
    `At most ${MAX_SERIES} series, ${MAX_POINTS} points and ${MAX_IMAGE_PIXELS / 1e6} million pixels. ` +
    `A line of more than ${MAX_MARKED_POINTS} points is drawn without markers. ` +
    "Where no window can open, the chart is still saved and `show_error` says why.",
  input: z.object({
    y: NUMBERS.optional(),
    x: NUMBERS.optional().describe("Default: 1, 2, ..."),
    categories: z.array(z.string()).min(1).optional().describe("Names in place of x"),
    series: z.array(SERIES).min(1).max(MAX_SERIES).optional(),
    title: z.string().optional(),
    x_label: z.string().default("X"),
    y_label: z.string().default("Y"),
    line_color: rare(z.string().default("#1f77b4")),
    marker: rare(z.string().default("o")),
    line_style: rare(z.string().default("-")),
    grid: rare(z.boolean().default(true).describe("Grid lines")),
    show: z.boolean().default(true).describe("Unless false, the user sees it in a window"),
    display_seconds: rare(z.number().int().min(1).max(120).default(3)),
    width: rare(inches.default(8)),
    height: rare(inches.default(5)),
    dpi: rare(z.number().int().min(60).max(600).default(120)),
    path: pathField("write", ".png, .jpg or .webp; default: in the scratch folder").optional(),
  }),
  examples: [
    { y: [3, 5, 4, 8], title: "Builds a day", path: "builds.png", show: false },
    {
      categories: ["Mon", "Tue", "Wed"],
      series: [{ name: "p50", y: [12, 11, 13] }, { name: "p95", y: [31, 45, 28], line_style: "dashed" }],
    },
  ],
  async run(args, ctx) {
    const { width, height, dpi, categories, grid, x_label: xLabel, y_label: yLabel } = args;
    const [pixelWidth, pixelHeight] = [width * dpi, height * dpi];
    requireWithinPixelLimit(pixelWidth, pixelHeight, "The chart", "Lower width, height or dpi.");
    const lines = gatherLines(args);
    const name = `line-${Date.now()}-${crypto.randomUUID().slice(0, 4)}.png`;
    const path = args.path ?? join(ctx.settings.scratchDir, "charts", name);
    const format = chooseFormat(path, Math.max(pixelWidth, pixelHeight));
    const title = args.title ?? (isChineseLocale(ctx.env) ? "折线图" : "Line chart");
    const layout = { pixelWidth, pixelHeight, dpi, title, xLabel, yLabel, grid, categories };
    const { paintChart } = await import("./_lib/chart/paint.ts");
    const canvas = await paintChart(lines, { ...layout, legend: args.series !== undefined }, ctx);
    const warning = await missingFontWarning([
      title,
      xLabel,
      yLabel,
      ...categories ?? [],
      ...lines.map((line) => line.name),
    ]);
    if (warning) ctx.warn(warning);
    const saved = await savePicture(canvas, path, format, ctx);
    const show_error = args.show ? await tryToShow(canvas, title, args.display_seconds, ctx) : null;
    return {
      type: "line_chart",
      path,
      title,
      series_count: lines.length,
      point_count: lines.reduce((sum, line) => sum + line.points.length, 0),
      shown: args.show && show_error === null,
      show_error,
      width,
      height,
      dpi,
      ...saved,
    };
  },
  cli: { positionals: ["y"] },
  render: ({ path, series_count, point_count, width, height, dpi, shown }, view) =>
    `Saved ${view.path(path)} (${width * dpi}x${height * dpi}, ${counted(series_count, "line")}, ` +
    `${counted(point_count, "point")})${shown ? " and showed it in a window" : ""}.`,
  notes: ({ show_error }) => show_error ? [`Not shown. ${show_error}`] : [],
});

/** Returns why the window could not open, or null once it has closed again. */
async function tryToShow(
  canvas: Canvas,
  title: string,
  seconds: number,
  ctx: Context,
): Promise<string | null> {
  try {
    await showPage(picturePage(title, await makePreview(canvas, WINDOW_SIDE), seconds), ctx, ctx.signal);
    return null;
  } catch (error) {
    if (error instanceof ToolError) return error.message;
    throw error;
  }
}
