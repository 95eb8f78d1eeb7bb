import * as z from "zod";
import { toToolError } from "#base/errors.ts";
import { capField, pathField, rare } from "../fields.ts";
import { counted, replySize } from "#base/text/strings.ts";
import { describeLookAlike } from "../../policy/look_alike.ts";
import { defineTool, type View } from "../tool.ts";
import { describeEntry, type EntryFacts, renderEntry } from "./_lib/entry_facts.ts";
import { binaryEncodingField, rangeFields, type RangeRead, readRange } from "./_lib/read/read_range.ts";
import { describeRead, renderRead } from "./_lib/read/read_view.ts";
import { encodingField } from "./_lib/shared_fields.ts";

type Item = { path: string } & (RangeRead | EntryFacts | { error: string });

/** About what an item costs in a reply beside its content, its path aside. */
const ITEM_BYTES = { text: 120, json: 420 };

const input = z.object({
  paths: z.array(pathField("read")).min(1).optional(),
  ranges: z.array(z.object({
    path: pathField("read"),
    ...rangeFields,
    max_lines: rare(z.number().int().min(0).optional()),
    binary_encoding: rare(binaryEncodingField.optional()),
    encoding: rare(z.string().optional()),
  })).min(1).optional().describe("Instead of paths"),
  encoding: rare(encodingField),
  jar_entry: rangeFields.jar_entry,
  binary_encoding: rare(binaryEncodingField.default("base64")),
  start_line: rare(rangeFields.start_line),
  end_line: rare(rangeFields.end_line),
  max_lines_per_file: rare(z.number().int().min(0).default(0).describe("0: no limit")),
  max_chars_per_file: capField(4000, 0, "0: no limit"),
  max_chars_total: capField(20000, 0),
  max_files: rare(z.number().int().min(1).optional()),
  include_content: rare(z.boolean().default(true).describe("Off: give only what fs_stat gives")),
  stop_on_error: rare(z.boolean().default(false).describe("Fail the call when one file fails")),
}).refine(({ paths, ranges }) => !paths !== !ranges, "Pass either paths or ranges.");

function renderItem(item: Item, view: View): string {
  const heading = view.paint("path", `==> ${view.path(item.path)} <==`);
  if ("error" in item) return `${heading}\nError: ${item.error}`;
  if (!("content" in item)) return renderEntry(item, view);
  return [heading, renderRead(item, view), ...describeRead(item, view)].filter(Boolean).join("\n");
}

export default defineTool({
  name: "fs_read_texts",
  level: "L1",
  description: "Read several files, or line ranges of several files, in one call.",
  details: "A range's own fields override the shared ones. A file that fails does not stop the others.",
  input,
  examples: [{ paths: ["package.json", "README.md"] }, {
    ranges: [{ path: "README.md", start_line: 5, end_line: 20 }],
  }],
  async run(args, ctx) {
    const { encoding, jar_entry, binary_encoding, start_line, end_line, include_content } = args;
    const { max_chars_per_file = 0, max_chars_total = 0 } = args;
    const requests: NonNullable<typeof args.ranges> = args.ranges ?? args.paths!.map((path) => ({ path }));
    const max_files = args.max_files ?? requests.length;
    const results: Item[] = [];
    let [chars, bytesLeft] = [0, ctx.page().room];
    for (const request of requests.slice(0, max_files)) {
      const charsLeft = (max_chars_total || Infinity) - chars;
      bytesLeft -= ITEM_BYTES[ctx.settings.format] + 2 * replySize(request.path, ctx.settings.format);
      if (results.length > 0 && (charsLeft <= 0 || bytesLeft <= 0)) break;
      const max_lines = (request.max_lines ?? args.max_lines_per_file) || undefined;
      const max_chars = Math.min(charsLeft, (request.max_chars ?? max_chars_per_file) || Infinity);
      try {
        if (!include_content) results.push({ path: request.path, ...describeEntry(request.path) });
        else {
          const range = {
            encoding,
            jar_entry,
            binary_encoding,
            start_line,
            end_line,
            ...request,
            max_lines,
            max_chars,
          };
          const { read, excerpt } = await readRange(range, Math.max(bytesLeft, 100), ctx);
          results.push({ ...read, exists: true } as Item);
          [chars, bytesLeft] = [chars + excerpt.chars, bytesLeft - excerpt.cost];
        }
      } catch (thrown) {
        const error = toToolError(thrown);
        if (args.stop_on_error || ctx.signal.aborted || error.code === "refused") throw error;
        const lookAlike = error.code === "not_found" && describeLookAlike(request.path, ctx.paths);
        results.push({
          path: request.path,
          error: lookAlike ? `${error.message} ${lookAlike}` : error.message,
          ...(error.code === "not_found" && { exists: false }),
        });
      }
    }
    const truncated_file_count = results.filter((item) => "truncated" in item && item.truncated).length;
    return {
      requested_file_count: requests.length,
      processed_file_count: results.length,
      max_files,
      include_content,
      max_chars_per_file,
      max_chars_total,
      total_returned_chars: chars,
      truncated_file_count,
      errors: results.filter((item) => "error" in item).length,
      truncated: truncated_file_count > 0 || results.length < requests.length,
      results,
      ...(results.length < requests.length && { first_unread: requests[results.length].path }),
    };
  },
  cli: { positionals: ["paths"], exitCode: ({ errors }) => errors > 0 ? 1 : 0 },
  render: ({ results }, view) => results.map((item) => renderItem(item, view)).join("\n"),
  notes({ first_unread, requested_file_count, processed_file_count }, view) {
    const left = counted(requested_file_count - processed_file_count, "file");
    return first_unread
      ? [`[The limit was reached with ${left} unread. Ask again from ${view.path(first_unread)} on.]`]
      : [];
  },
});
