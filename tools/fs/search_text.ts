import { defineTool } from "../tool.ts";
import { searchInput } from "./_lib/search/input.ts";
import { runSearch } from "./_lib/search/run_search.ts";

/** The text form of the matches, with their context merged. A symbol keeps it out of the JSON form. */
const LINES = Symbol();

export default defineTool({
  name: "fs_search_text",
  level: "L1",
  everyday: true,
  description: "Search file contents with ripgrep. Skips ignored files, binaries and .git.",
  details:
    "Hits come in path order. Links are not followed. Columns count characters from 1, and the end is exclusive.",
  input: searchInput,
  examples: [
    { query: "TODO", paths: ["src"] },
    { query: "def \\w+_test", regex: true, pattern: "*.py", after_lines: 2 },
    { queries: ["open(", "close("], case_sensitive: false },
    { query: "debugger", paths: ["src", "tests"], whole_word: true, expect_none: true },
  ],
  async run(args, ctx) {
    if (args.query !== undefined && args.queries?.includes(args.query) === false) {
      ctx.warn("query was not searched for, because queries was given.");
    }
    const { query, page, scanned, skipped, stoppedAtMaxFiles, truncated, remarks } = await runSearch(
      args,
      ctx,
    );
    const isComplete = scanned > 0 && !stoppedAtMaxFiles &&
      skipped.every(({ reason }) => reason === "binary");
    return {
      path: args.paths?.length === 1 ? args.paths[0] : args.path,
      ...args.paths && args.paths.length > 1 && { paths: args.paths },
      pattern: args.pattern,
      queries: query.texts,
      regex: args.regex,
      case_sensitive: !query.ignoresCase,
      encoding: args.encoding ?? "utf-8",
      scanned_files: scanned,
      matched_files: page.fileCount,
      match_count: page.count,
      max_matches: args.max_matches ?? null,
      max_matches_per_file: args.max_matches_per_file ?? null,
      max_file_bytes: args.max_file_bytes,
      skipped_files_count: skipped.length,
      skipped_files: args.include_skipped_files ? skipped.slice(0, args.max_skipped_files) : [],
      truncated,
      ...(page.isFull && { next: { offset: page.nextOffset } }),
      note: remarks.join(" "),
      matches: "matches" in page ? page.matches : [],
      ..."files" in page && { files: page.files },
      ...args.expect_none && { found_none: page.count === 0 && args.offset === 0 && isComplete },
      [LINES]: page.text,
    };
  },
  cli: {
    positionals: ["query", "paths"],
    standIns: { query: "queries", paths: "path" },
    short: {
      e: "queries",
      g: "globs",
      A: "after_lines",
      B: "before_lines",
      C: "context_lines",
      m: "max_matches_per_file",
      w: "whole_word",
      E: "regex",
      U: "multiline",
      r: "recursive",
      i: { case_sensitive: false },
      l: { output: "files" },
      c: { output: "counts" },
      F: { regex: false },
      n: {},
    },
    exitCode: ({ match_count, found_none }) => found_none ?? match_count > 0 ? 0 : 1,
  },
  render: (result) => result[LINES].join("\n"),
  notes: ({ note, match_count, found_none }) => [
    `[${note}]`,
    ...found_none === false && match_count === 0
      ? ["[That does not show that there are none: no file, or not every file, was searched.]"]
      : [],
  ],
});
