import * as z from "zod";
import { countChars, counted, shorten } from "#base/text/strings.ts";
import { capField, pathField, rare } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { notReached, renderNotReached } from "../_engines/search/mod.ts";
import type { Match, Source } from "../_engines/syntax/mod.ts";
import { languageField, patternField, PatternSearch, UNNAMED } from "./_lib/pattern_search.ts";
import { sourceFields } from "./_lib/source_files.ts";

/** Symbols keep what only the text form needs out of the JSON form. */
const LINES = Symbol();
const WORD = Symbol();

/** How much of one match a bounded reply shows. */
const SHOWN = { lines: 8, lineChars: 200, textChars: 600 };

/** Columns count characters from 1, and the end is exclusive. */
function describe(source: Source, match: Match, maxChars: number) {
  const columnAt = (offset: number): number =>
    countChars(source.text.slice(source.startOfLine(offset), offset)) + 1;
  const captures = Object.entries(match.captures).filter(([name]) => !name.startsWith(UNNAMED)).map((
    [name, span],
  ) => [name, shorten(source.slice(span!), maxChars)]);
  return {
    path: source.path,
    start_line: source.lineAt(match.start),
    start_column: columnAt(match.start),
    end_line: source.lineAt(match.end),
    end_column: columnAt(match.end),
    text: shorten(source.slice(match), maxChars),
    captures: Object.fromEntries(captures.sort()) as Record<string, string>,
  };
}

/** The lines of a match, as grep prints them: "path:3:" starts it, and "path-4-" continues it. */
function linesOf(source: Source, match: Match, isBounded: boolean, { view }: Context): string[] {
  const lineStart = source.startOfLine(match.start);
  const start = match.start - lineStart > SHOWN.lineChars / 2 && source.isMinified ? match.start : lineStart;
  const end = source.isMinified ? match.end : source.endOfLine(match.end);
  const all = source.text.slice(start, end).split("\n");
  const shown = isBounded ? all.slice(0, SHOWN.lines).map((line) => shorten(line, SHOWN.lineChars)) : all;
  const path = view.entrance === "cli" ? view.paint("path", view.path(source.path)) : undefined;
  const first = source.lineAt(match.start);
  const lines = shown.map((line, index) =>
    [...path ? [path] : [], view.paint("number", String(first + index)), line].join(index === 0 ? ":" : "-")
  );
  return shown.length < all.length ? [...lines, `(to line ${first + all.length - 1})`] : lines;
}

export default defineTool({
  name: "code_search",
  level: "L1",
  description: "Find code by syntax, across lines and not in strings or comments.",
  details: "A pattern is one expression, statement or definition, as ast-grep takes it. " +
    "Without language, every language in which it parses is searched. Matches come in path order.",
  input: z.object({
    pattern: patternField.describe("Code; $A is one node, $$$A any number: log($A, $$$REST)"),
    path: pathField("read").default("."),
    language: languageField,
    max_matches: rare(capField(200, 1)),
    offset: rare(
      z.number().int().min(0).default(0).describe("Matches to pass over, to continue a cut reply"),
    ),
    expect_none: rare(
      z.boolean().default(false).describe("Exit with 0 only if all was searched and nothing was found"),
    ),
    ...sourceFields,
  }),
  examples: [
    { pattern: "console.log($$$ARGS)", path: "src" },
    { pattern: "if err != nil { return nil }", language: "go" },
  ],
  async run(args, ctx) {
    const search = new PatternSearch(args, ctx);
    const page = ctx.page();
    const { isBounded } = page;
    const matches: ReturnType<typeof describe>[] = [];
    const lines: string[] = [];
    let [seen, truncated] = [0, false];
    filling: for await (const batch of search.batches()) {
      for (const { source, matches: found } of batch) {
        for (const match of found) {
          if (seen++ < args.offset) continue;
          const described = describe(source, match, isBounded ? SHOWN.textChars : Infinity);
          const startsFile = ctx.view.entrance !== "cli" && matches.at(-1)?.path !== source.path;
          const text = [
            ...startsFile ? [ctx.view.path(source.path)] : [],
            ...linesOf(source, match, isBounded, ctx),
          ];
          truncated = matches.length === args.max_matches ||
            !page.add(ctx.settings.format === "json" ? described : text.join("\n"));
          if (truncated) break filling;
          matches.push(described);
          lines.push(text.join("\n"));
        }
      }
    }
    search.finish();
    const fileCount = new Set(matches.map(({ path }) => path)).size;
    const next = truncated ? { offset: args.offset + matches.length } : undefined;
    const more = next ? ` There are more: narrow the search, or continue with ${ctx.view.args(next)}.` : "";
    const note = seen === 0
      ? `No matches. ${await search.explanation()}`
      : `${counted(matches.length, "match", "matches")} in ${counted(fileCount, "file")}.${more}`;
    return {
      path: args.path,
      match_count: matches.length,
      matched_files: fileCount,
      truncated,
      ...next && { next },
      ...args.expect_none && { found_none: seen === 0 && search.isComplete },
      ...notReached(search.inMarkup, ctx),
      note,
      matches,
      [LINES]: lines,
      [WORD]: search.word,
    };
  },
  cli: {
    positionals: ["pattern", "path"],
    exitCode: ({ match_count, found_none = match_count > 0 }) => found_none ? 0 : 1,
  },
  render: (result) => result[LINES].join("\n"),
  notes: (result, view) =>
    [result.note, ...renderNotReached(result, result[WORD], view)].map((note) => `[${note}]`),
});
