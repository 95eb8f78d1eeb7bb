import * as z from "zod";
import { requireFile, stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { counted, formatBytes, replySize, sliceWhole, takeBytes } from "#base/text/strings.ts";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { type DocumentPart, MAX_FILE_BYTES, PART_GAP } from "./_lib/document/extract.ts";

/** The number of the page or cell that holds this offset of the text. */
function numberAt(parts: DocumentPart[], offset: number): number | null {
  return parts.find(({ text }) => (offset -= text.length + PART_GAP.length) < 0)?.number ?? null;
}

export default defineTool({
  name: "fs_read_document",
  level: "L1",
  description: "Read a PDF, .docx, .xlsx or .ipynb file as paged text, with tables and cell outputs.",
  details:
    "Word and Excel give Markdown, with formulas as their last values. A PDF gives its lines of text. " +
    "Pictures are not read. The limits are 256 MB for the file, 512 MB unpacked, 1.5 GB of memory and 120 s.",
  input: z.object({
    path: pathField("read"),
    pages: z.string().optional().describe("Or a notebook's cells: 1-3,7"),
    sheet: z.string().optional(),
    offset: z.number().int().min(0).default(0),
  }),
  examples: [{ path: "spec.pdf", pages: "1-3" }, { path: "prices.xlsx", sheet: "2025" }],
  async run({ path, pages, sheet, offset }, ctx) {
    const shown = ctx.view.path(path);
    if (requireFile(stat(path), shown).size > MAX_FILE_BYTES) {
      throw new ToolError("too_large", `${shown} is over ${formatBytes(MAX_FILE_BYTES)}.`, "Split it first.");
    }
    const { readDocument } = await import("./_lib/document/reader.ts");
    const enough = ctx.budget === Infinity ? null : offset + ctx.budget;
    const { kind, parts, pageCount, sheets, warnings } = await readDocument({
      path,
      shown,
      pages,
      sheet,
      enough,
    }, ctx.signal);
    warnings.forEach(ctx.warn);
    if (pages !== undefined && pageCount === undefined) {
      ctx.warn(`A .${kind} file has no pages, so pages was ignored.`);
    }
    if (sheet !== undefined && !sheets) ctx.warn(`A .${kind} file has no sheets, so sheet was ignored.`);

    const whole = parts.map(({ text }) => text).join(PART_GAP);
    if (offset > whole.length) {
      throw new ToolError(
        "invalid_arguments",
        `offset is past the end: the text has ${whole.length} characters.`,
      );
    }
    const rest = sliceWhole(whole, offset);
    const room = Math.max(ctx.budget / 2, ctx.budget - replySize(JSON.stringify([path, sheets])));
    const head = takeBytes(rest, room, ctx.settings.format);
    // A reply ends with a whole line, unless one line fills most of it.
    const lineEnd = head.lastIndexOf("\n") + 1;
    const content = head.length < rest.length && lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head;
    const end = whole.length - rest.length + content.length;
    return {
      path,
      kind,
      content,
      offset,
      next_offset: end < whole.length ? end : null,
      first_page: numberAt(parts, offset),
      last_page: numberAt(parts, end - 1),
      page_count: pageCount ?? null,
      sheets: sheets ?? null,
    };
  },
  cli: { positionals: ["path"] },
  render: ({ content }) => content,
  notes({ kind, content, next_offset, first_page, last_page, page_count, sheets }, view) {
    const unit = kind === "pdf" ? "page" : "cell";
    const isCut = next_offset !== null;
    const place = first_page === last_page ? `${first_page}` : `${first_page} to ${last_page}`;
    return [
      content === "" && "There is no text.",
      first_page !== null && `Shown: ${place} of ${counted(page_count!, unit)}.`,
      isCut && sheets && `The sheets are ${sheets.join(", ")}.`,
      isCut && `More follows: repeat the call with ${view.args({ offset: next_offset })}.`,
    ].filter((note) => typeof note === "string");
  },
});
