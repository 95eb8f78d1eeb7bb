import { defineTool } from "../tool.ts";
import { searchInput } from "./_lib/search/input.ts";
import { runSearch } from "./_lib/search/run_search.ts";

/** The text form of the matches, with their context merged. A symbol keeps it out of the JSON form. */
const LINES = Symbol();

export default defineTool({
  name: "fs_search_text",
  level: "L1",
  everyday: true,
  description: "Search file contents line by line with ripgrep. Skips ignored files, binaries and .git.",
  details:
    "Hits come in path order. Links are not followed. Columns count characters from 1, and the end is exclusive.",
  input: searchInput,
  examples: [
    { query: "TODO", path: "src" },
    { query: "def \\w+_test", regex: true, pattern: "*.py", after_lines: 2 },
    { queries: ["open(", "close("], case_sensitive: false },
  ],
  async run(args, ctx) {
    const { query, page, scanned, skipped, truncated, remarks } = await runSearch(args, ctx);
    return {
      path: args.path,
      pattern: args.pattern,
      queries: query.texts,
      regex: args.regex,
      case_sensitive: !query.ignoresCase,
      encoding: args.encoding,
      scanned_files: scanned,
      matched_files: page.fileCount,
      match_count: page.count,
      max_matches: args.max_matches ?? null,
      max_matches_per_file: args.max_matches_per_file ?? null,
      max_file_bytes: args.max_file_bytes,
      skipped_files_count: skipped.length,
      skipped_files: args.include_skipped_files ? skipped.slice(0, args.max_skipped_files) : [],
      truncated,
      ...(page.isFull && { next: { offset: args.offset + page.count } }),
      note: remarks.join(" "),
      matches: page.matches,
      [LINES]: page.text,
    };
  },
  cli: {
    positionals: ["query", "path"],
    standIns: { query: "queries" },
    exitCode: ({ match_count }) => match_count > 0 ? 0 : 1,
  },
  render: (result) => result[LINES].join("\n"),
  notes: ({ note }) => [`[${note}]`],
});
