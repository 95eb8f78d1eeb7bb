import * as z from "zod";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { realLocation } from "#base/files/location.ts";
import { counted, leadingWithin, replySize, takeBytes } from "#base/text/strings.ts";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { markAsRead } from "../_engines/transaction/read_marks.ts";
import { locateSymbol } from "./_lib/locate_symbol.ts";
import { entryOf, lineRange } from "./_lib/outline_entry.ts";
import { sourceFields, SourceFiles } from "./_lib/source_files.ts";

const MAX_OTHERS = 10;
/** A line's number, its tab and its end. */
const LINE_COST = 10;

export default defineTool({
  name: "code_read",
  level: "L1",
  everyday: true,
  description: "Read one function, class or other symbol, with or without its path.",
  details: "Where several symbols fit, the likeliest is shown and the others are listed.",
  input: z.object({
    symbol: z.string().trim().min(1).max(1000).describe("As name or Class.method"),
    path: pathField("read").default("."),
    line: z.number().int().min(1).optional().describe("Chooses among overloads"),
    ...sourceFields,
  }),
  examples: [{ symbol: "Cart.total" }, { symbol: "parse", path: "src/parser.py" }],
  async run(args, ctx) {
    // The other code tools take the path first, so on the command line the two are easily swapped.
    if (ctx.view.entrance === "cli" && !stat(args.path)) {
      const next = "The symbol comes first, and its path second. To search for it, leave the path out.";
      throw new ToolError("not_found", `${ctx.view.path(args.path)} does not exist.`, next);
    }
    const files = new SourceFiles(args, ctx);
    const [{ source, symbol }, ...rest] = await locateSymbol(files, args, ctx);
    files.warn();
    // A later write warns if the file has changed since. Only a server lives long enough for that.
    if (ctx.view.entrance === "mcp") {
      await markAsRead(realLocation(source.path), Deno.statSync(source.path), Deno.readFileSync(source.path));
    }
    const { format } = ctx.settings;
    const others = leadingWithin(
      rest.slice(0, MAX_OTHERS).map((other) => entryOf(other.source, other.symbol)),
      ctx.budget / 4,
      (entry) => replySize(JSON.stringify(entry)),
    );
    const room = ctx.budget - replySize(JSON.stringify(others));
    const whole = source.isMinified
      ? { start: symbol.docStart, end: symbol.end }
      : { start: source.startOfLine(symbol.docStart), end: source.endOfLine(symbol.end) };
    const all = source.slice(whole).split("\n");
    const lines = leadingWithin(all, room, (line) => replySize(line, format) + LINE_COST);
    const content = takeBytes(lines.join("\n"), room, format);
    const entry = { ...entryOf(source, symbol), start_line: source.lineAt(whole.start) };
    const truncated = content.length < whole.end - whole.start;
    const shownLines = content.length < lines[0].length ? 0 : lines.length;
    return {
      ...entry,
      truncated,
      ...truncated && { next: { start_line: entry.start_line + shownLines, end_line: entry.end_line } },
      other_count: rest.length,
      others,
      content,
    };
  },
  cli: { positionals: ["symbol", "path"] },
  render: (result, view) =>
    [
      `${view.paint("path", view.path(result.path))}:${lineRange(result)} ${result.kind} ${result.name}`,
      ...result.content.split("\n").map((line, index) =>
        `${view.paint("number", String(result.start_line + index))}\t${line}`
      ),
    ].join("\n"),
  notes({ next, others, other_count }, view) {
    const listed = others.map((other) =>
      `${view.path(other.path)}:${lineRange(other)} ${other.name}: ${other.signature}`
    );
    if (other_count > others.length) listed.push(`and ${other_count - others.length} more`);
    return [
      ...next ? [`[It is cut. For the rest, use ${view.tool("fs_read_text")} with ${view.args(next)}.]`] : [],
      ...other_count > 0
        ? [
          `[The name also fits ${counted(other_count, "other")}; choose by path and line:\n${
            listed.join("\n")
          }]`,
        ]
        : [],
    ];
  },
});
