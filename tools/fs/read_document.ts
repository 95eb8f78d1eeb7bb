import * as z from "zod";
import { requireFile, stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { counted, formatBytes, sliceWhole } from "#base/text/strings.ts";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { MAX_FILE_BYTES } from "./_lib/document/extract.ts";

export default defineTool({
  name: "fs_read_document",
  level: "L1",
  description: "Read a PDF, .docx, .xlsx or .ipynb file as paged text, with tables and cell outputs.",
  details:
    "Word and Excel give Markdown, and a PDF its lines of text, all as a viewer shows them. Struck-out, raised " +
    "and hidden text, tracked changes, form fields, charts and pictures are marked. A cell that shows less than " +
    "it stores reads as 1.23 (=1.2345). The limits are 256 MB for the file, 512 MB unpacked, 1.5 GB of memory and 120 s.",
  input: z.object({
    path: pathField("read"),
    pages: z.string().optional().describe("Or a notebook's cells: 1-3,7"),
    sheet: z.string().optional(),
    offset: z.number().int().min(0).default(0),
  }),
  examples: [{ path: "spec.pdf", pages: "1-3" }, { path: "prices.xlsx", sheet: "2025" }],
  async run({ path, pages, sheet, offset }, ctx) {
    const shown = ctx.view.path(path);
    const file = requireFile(stat(path), shown);
    if (file.size > MAX_FILE_BYTES) {
      throw new ToolError("too_large", `${shown} is over ${formatBytes(MAX_FILE_BYTES)}.`, "Split it first.");
    }
    const { documentText } = await import("./_lib/document/cache.ts");
    const page = ctx.page();
    // A character takes at least a byte, so the reply cannot reach beyond this.
    const reach = offset + Math.ceil(page.room) + 1;
    const document = await documentText({ path, shown, pages, sheet }, file, reach, ctx.signal);
    const { kind, text, parts, pageCount, sheets, warnings, hasChanged } = document;
    if (hasChanged && offset > 0) ctx.warn("The file has changed since the last call, so offset may be off.");
    warnings.forEach(ctx.warn);
    if (pages !== undefined && pageCount === undefined) {
      ctx.warn(`A .${kind} file has no pages, so pages was ignored.`);
    }
    if (sheet !== undefined && !sheets) ctx.warn(`A .${kind} file has no sheets, so sheet was ignored.`);

    if (offset > text.length) {
      throw new ToolError(
        "invalid_arguments",
        `offset is past the end: the text has ${text.length} characters.`,
      );
    }
    const rest = sliceWhole(text, offset);
    const head = page.reserve([path, sheets]).takeText(sliceWhole(rest, 0, reach - offset));
    // A reply ends with a whole line, unless one line fills most of it.
    const lineEnd = head.lastIndexOf("\n") + 1;
    const content = head.length < rest.length && lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head;
    const end = text.length - rest.length + content.length;
    const numberAt = (at: number): number | null => parts.find((part) => at < part.end)?.number ?? null;
    return {
      path,
      kind,
      content,
      offset,
      next_offset: end < text.length ? end : null,
      first_page: numberAt(offset),
      last_page: numberAt(end - 1),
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
