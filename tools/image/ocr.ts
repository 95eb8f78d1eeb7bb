import * as z from "zod";
import { pathField, rare } from "../fields.ts";
import { IMAGE_LIMITS, loadImageFile } from "../_engines/canvas/mod.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import {
  coveredArea,
  MAX_OCR_PIXELS,
  OCR_ENGINE,
  plainText,
  recognize,
  regionSchema,
  renderEntries,
} from "../_engines/ocr/mod.ts";

export default defineTool({
  name: "img_ocr",
  level: "L1",
  description: "Read the English and Chinese text in an image file.",
  details:
    `The text comes a row of the picture to a line, with tabs between the labels of a row. ${IMAGE_LIMITS} ` +
    `More than ${MAX_OCR_PIXELS / 1e6} million pixels are scaled down first. Text must run left to right. ` +
    "The exit code is 1 when there is no text.",
  input: z.object({
    path: pathField("read"),
    positions: z.boolean().default(false).describe("List each label with its centre x,y"),
    region: regionSchema.optional(),
    min_confidence: rare(
      z.number().min(0).max(1).default(0).describe("Leave out entries with a lower score"),
    ),
    offset: rare(z.number().int().min(0).default(0).describe("The first entry to give, from 0")),
  }),
  examples: [
    { path: "screenshot.png" },
    { path: "screenshot.png", positions: true, region: { x: 0, y: 0, width: 640, height: 80 } },
  ],
  async run({ path, positions, region, min_confidence, offset }, ctx) {
    const { image, width, height, warning } = await loadImageFile(path);
    if (warning) ctx.warn(warning);
    const all = await recognize(image, {
      area: coveredArea(region, { width, height }),
      minConfidence: min_confidence,
      progress: (done, total) => ctx.progress(done, total, "Reading lines"),
    }, ctx.signal);
    const facts = { path, width, height, ocr_engine: OCR_ENGINE, positions, entry_count: all.length };
    const entries = ctx.page().reserve(facts).take(
      all.slice(offset),
      (entry) => ctx.settings.format === "json" ? [entry, entry.text] : renderEntries([entry]),
    );
    const end = offset + entries.length;
    return {
      ...facts,
      entries,
      recognized_text: plainText(entries),
      next_offset: end < all.length ? end : null,
    };
  },
  cli: { positionals: ["path"], exitCode: ({ entries }) => entries.length > 0 ? 0 : 1 },
  render: ({ positions, entries, recognized_text }) => positions ? renderEntries(entries) : recognized_text,
  notes({ path, entries, entry_count, next_offset }, view) {
    const total = counted(entry_count, "entry", "entries");
    if (entry_count === 0) return [`No text was found in ${view.path(path)}.`];
    if (entries.length === 0) {
      return [`The offset is past the end: there ${entry_count === 1 ? "is" : "are"} ${total}.`];
    }
    return next_offset === null
      ? []
      : [`${entries.length} of ${total} shown. Continue with ${view.args({ offset: next_offset })}.`];
  },
});
