import * as z from "zod";
import { once } from "#base/async/once.ts";
import { ToolError } from "#base/errors.ts";
import { rare } from "../../../fields.ts";
import type { Context } from "../../../tool.ts";
import { CR_ENDINGS, endsLinesWithCr, NAME_THE_ENCODING } from "../../../_engines/text/mod.ts";
import { type Excerpt, readExcerpt } from "./excerpt.ts";
import { LineIndex } from "./line_index.ts";
import { type ArchiveFacts, openReadable, type Readable } from "./open.ts";

/** A larger file's lines are counted only as far as the read goes. */
const ALWAYS_COUNTED_BYTES = 64 * 1024 * 1024;
/** A reply that is not streamed has to fit into one string. */
const MAX_REPLY = 128 * 1024 * 1024;

const seenFiles = once(() => import("../../../_engines/transaction/seen_files.ts"));

const lineNumber = z.number().int().refine(
  (line) => line !== 0,
  "lines count from 1, or from -1 at the end.",
);

export const rangeFields = {
  start_line: lineNumber.optional().describe("From 1; negative counts from the end"),
  end_line: lineNumber.optional(),
  start_column: rare(
    z.number().int().min(1).optional().describe("The character at which to enter start_line"),
  ),
  max_lines: z.number().int().min(1).optional(),
  max_chars: rare(z.number().int().min(0).optional().describe("0: no limit")),
  jar_entry: rare(z.string().optional().describe("The entry of a zip or jar to read")),
  name_encoding: rare(z.string().optional().describe("Of the names in a zip, if not that of its files")),
};

export const binaryEncodingField = z.enum(["base64", "hex"]).describe("How to give a binary archive entry");

export type LineRange = z.output<z.ZodObject<typeof rangeFields>>;

export interface RangeRead extends Partial<ArchiveFacts> {
  path: string;
  encoding: string;
  start_line: number;
  line_count: number | null;
  selected_line_count: number | null;
  returned_line_count: number;
  truncated: boolean;
  truncated_by_lines: boolean;
  truncated_by_chars: boolean;
  content: string;
  /** The arguments that continue a read that was cut. */
  next?: LineRange & { path: string; encoding?: string };
}

/** Reads a range of lines in flat memory. With `stream` the text goes there, and `content` stays empty. */
export async function readRange(
  args: Readable & LineRange,
  room: number,
  ctx: Context,
  stream?: (text: string, firstLine: number) => Promise<void>,
): Promise<{ read: RangeRead; excerpt: Excerpt }> {
  const { path, start_line = 1, end_line = Infinity, start_column = 1, max_lines = Infinity } = args;
  const { source, form, info, archive } = await openReadable(args, ctx);
  using _ = source;
  const index = new LineIndex(source, form, ctx.signal);
  const first = start_line > 0 ? start_line : Math.max(1, await index.lineCount() + start_line + 1);
  const last = end_line > 0 ? end_line : await index.lineCount() + end_line + 1;
  if (last < first && start_line > 0 && end_line > 0) {
    throw new ToolError("invalid_arguments", `end_line ${end_line} is before start_line ${start_line}.`);
  }
  const limits = {
    skip: start_column - 1,
    lines: Math.min(last - first + 1, max_lines),
    chars: args.max_chars || Infinity,
    bytes: stream ? Infinity : Math.min(room, MAX_REPLY),
    bytesPerLine: ctx.settings.format === "text"
      ? String(first + Math.min(room, MAX_REPLY) / 8 | 0).length + 1
      : 0,
    format: ctx.settings.format,
  };
  let content = "";
  let firstPiece: string | undefined;
  const take = (text: string): void | Promise<void> => {
    firstPiece ??= text;
    return stream ? stream(text, first) : void (content += text);
  };
  const excerpt = await readExcerpt(
    source,
    await index.offsetOf(first),
    form.encoding,
    limits,
    ctx.signal,
    take,
  );
  const { lines, column, chars, stoppedBy } = excerpt;
  if (excerpt.hasInvalidBytes) {
    const cause = `${ctx.view.path(path)} is not valid ${form.encoding.name}`;
    ctx.warn(
      `${cause}; invalid bytes are shown as \ufffd. ${ctx.view.advice(NAME_THE_ENCODING)}`,
    );
  }

  const endsInLine = chars > 0 && column > 0;
  const line_count = stoppedBy === "end" && chars > 0
    ? first - 1 + lines + Number(endsInLine)
    : source.size <= ALWAYS_COUNTED_BYTES || index.isNearlyComplete
    ? await index.lineCount()
    : null;
  if (line_count === 1 && endsLinesWithCr(firstPiece ?? "")) ctx.warn(`${ctx.view.path(path)} ${CR_ENDINGS}`);
  const truncated_by_chars = stoppedBy === "chars" || stoppedBy === "bytes";
  const truncated_by_lines = stoppedBy === "lines" && first + lines <= last;
  const truncated = truncated_by_chars || truncated_by_lines;
  const isRangeWhole = stoppedBy === "lines" && !truncated;
  const read: RangeRead = {
    path,
    encoding: form.encoding.name,
    start_line: first,
    line_count,
    selected_line_count: line_count === null
      ? (isRangeWhole ? lines : null)
      : Math.max(0, Math.min(last, line_count) - first + 1),
    returned_line_count: lines + Number(endsInLine),
    truncated,
    truncated_by_lines,
    truncated_by_chars,
    content,
    ...archive,
  };
  if (truncated) {
    read.next = {
      path: ctx.paths.show(path),
      start_line: first + lines,
      ...(column > 0 && { start_column: column + 1 }),
      ...(last < Infinity && { end_line: last }),
      ...(max_lines < Infinity && { max_lines }),
      ...(args.jar_entry && { jar_entry: args.jar_entry }),
      ...(args.name_encoding && { name_encoding: args.name_encoding }),
      ...(args.binary_encoding === "hex" && { binary_encoding: "hex" }),
      ...(args.encoding !== undefined && { encoding: args.encoding }),
    };
  }
  if (info && ctx.view.entrance === "mcp") {
    const lastShown = stoppedBy === "end" || first + lines > (line_count ?? Infinity)
      ? Infinity
      : first + lines - 1;
    await (await seenFiles()).noteSeen(ctx.paths.realOf(path), info, source.whole, [first, lastShown]);
  }
  return { read, excerpt };
}
