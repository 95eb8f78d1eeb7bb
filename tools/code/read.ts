import * as z from "zod";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { pathField, rare } from "../fields.ts";
import type { Page } from "../page.ts";
import { type Context, defineTool } from "../tool.ts";
import { noteSeen } from "../_engines/transaction/mod.ts";
import type { Followed } from "./_lib/follow_name.ts";
import { type Located, locateSymbol } from "./_lib/locate_symbol.ts";
import { entryOf, lineRange, type OutlineEntry } from "./_lib/outline_entry.ts";
import { sourceFields, SourceFiles } from "./_lib/source_files.ts";

const MAX_OTHERS = 10;
/** A line's number, its tab and its end. */
const LINE_COST = 10;

interface Excerpt extends Omit<OutlineEntry, "kind"> {
  /** "use" where a library has no source, and the line that uses the name stands in for it. */
  kind: OutlineEntry["kind"] | "use";
  truncated: boolean;
  next?: { start_line: number; end_line: number };
  content: string;
}

function excerptOf({ source, symbol }: Located, page: Page): Excerpt {
  const whole = source.isMinified
    ? { start: symbol.docStart, end: symbol.end }
    : { start: source.startOfLine(symbol.docStart), end: source.endOfLine(symbol.end) };
  const [first, ...rest] = source.slice(whole).split("\n");
  const start = page.takeText(first);
  // A first line that is cut leaves the page without room.
  const lines = start === first ? [first, ...leadingLines(rest, page)] : [];
  const content = lines.length > 0 ? lines.join("\n") : start;
  const entry = { ...entryOf(source, symbol), start_line: source.lineAt(whole.start) };
  const truncated = content.length < whole.end - whole.start;
  const next = { start_line: entry.start_line + lines.length, end_line: entry.end_line };
  return { ...entry, truncated, ...truncated && { next }, content };
}

function leadingLines(lines: string[], page: Page): string[] {
  const end = lines.findIndex((line) => !page.add(line, LINE_COST));
  return end < 0 ? lines : lines.slice(0, end);
}

function excerptOfUse({ use: { path, line, text }, documentation }: Followed, name: string): Excerpt {
  const [signature] = documentation.split("\n");
  return {
    path,
    name,
    kind: "use",
    signature,
    start_line: line,
    end_line: line,
    truncated: false,
    content: text,
  };
}

/** A later write is checked against what was read. Only an MCP server lives long enough for that. */
async function noteShown(
  { path, start_line, end_line, next }: Excerpt,
  { source }: Located,
  { view, paths }: Context,
): Promise<void> {
  if (view.entrance !== "mcp") return;
  const lastLine = next
    ? next.start_line - 1
    : end_line < source.lineAt(source.text.length - 1)
    ? end_line
    : Infinity;
  await noteSeen(paths.realOf(path), Deno.statSync(path), Deno.readFileSync(path), [start_line, lastLine]);
}

export default defineTool({
  name: "code_read",
  level: "L1",
  everyday: true,
  description: "Read one function, class or other symbol, also a library's, with or without its path.",
  details: "Where several symbols fit, the likeliest is shown and the others are listed. " +
    "A name that the files use but do not define is followed into its library, if the language server is running.",
  input: z.object({
    symbol: z.string().trim().min(1).max(1000).describe("As name or Class.method"),
    path: pathField("read").default("."),
    line: z.number().int().min(1).optional().describe("Chooses among overloads"),
    follow: rare(
      z.boolean().default(false).describe("On the CLI, start the language server to follow a name; needs L3"),
    ),
    ...sourceFields,
  }),
  needs: ({ follow }) => follow ? { level: "L3", stateful: true } : undefined,
  examples: [{ symbol: "Cart.total" }, { symbol: "parse", path: "src/parser.py" }],
  async run(args, ctx) {
    // The other code tools take the path first, so on the command line the two are easily swapped.
    if (ctx.view.entrance === "cli" && !stat(args.path)) {
      const next = "The symbol comes first, and its path second. To search for it, leave the path out.";
      throw new ToolError("not_found", `${ctx.view.path(args.path)} does not exist.`, next);
    }
    const files = new SourceFiles(args, ctx);
    let followed: Followed | undefined;
    const [first, ...rest] = await locateSymbol(files, args, ctx).catch(async (error) => {
      if (error.code !== "not_found") throw error;
      const { followName } = await import("./_lib/follow_name.ts");
      followed = await followName(args, error, ctx);
      return followed.definitions;
    });
    files.warn();
    const others = ctx.page(0.25).take(
      rest.slice(0, MAX_OTHERS).map((other) => entryOf(other.source, other.symbol)),
    );
    const documentation = followed && ctx.page(0.25).takeText(followed.documentation);
    const page = ctx.page().reserve([others, documentation]);
    const excerpt = first ? excerptOf(first, page) : excerptOfUse(followed!, args.symbol);
    if (first) await noteShown(excerpt, first, ctx);
    return { ...excerpt, other_count: rest.length, others, ...documentation && { documentation } };
  },
  cli: { positionals: ["symbol", "path"] },
  render: (result, view) =>
    [
      `${view.paint("path", view.path(result.path))}:${lineRange(result)} ${result.kind} ${result.name}`,
      ...result.content.split("\n").map((line, index) =>
        `${view.paint("number", String(result.start_line + index))}\t${line}`
      ),
      // A source with its comment says the same as the documentation.
      ...result.documentation && !result.content.includes(result.documentation.split("\n").at(-1)!)
        ? [result.documentation]
        : [],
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
