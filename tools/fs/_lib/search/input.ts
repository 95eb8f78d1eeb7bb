import * as z from "zod";
import { capField, pathField, rare } from "../../../fields.ts";
import { selectionFields } from "../../../_engines/search/mod.ts";

const contextLines = z.number().int().min(0).max(100).default(0);

export const searchInput = z.object({
  query: z.string().min(1).optional(),
  queries: z.array(z.string().min(1)).min(1).optional().describe("Several at once, instead of query"),
  path: pathField("read", "A folder or a file").default("."),
  paths: z.array(pathField("read")).min(1).optional().describe("Instead of path"),
  ...selectionFields,
  globs: rare(
    z.array(z.string().min(1)).optional().describe("More file globs; one that starts with ! excludes"),
  ),
  regex: z.boolean().default(false).describe("Python dialect"),
  case_sensitive: z.boolean().default(true),
  whole_word: z.boolean().default(false),
  multiline: z.boolean().default(false).describe("A match may span lines"),
  output: z.enum(["lines", "files", "counts"]).default("lines"),
  flags: rare(z.string().default("").describe("Regex flags: any of imsxa")),
  recursive: rare(z.boolean().default(true)),
  encoding: rare(z.string().optional().describe("By default utf-8, or what the encodings setting gives")),
  before_lines: contextLines,
  after_lines: contextLines,
  context_lines: rare(contextLines.describe("Both before and after")),
  expect_none: rare(
    z.boolean().default(false).describe("Exit with 0 only if all was searched and nothing was found"),
  ),
  offset: rare(z.number().int().min(0).default(0).describe("Matches to pass over, to continue a cut reply")),
  max_matches: capField(200, 1),
  max_matches_per_file: capField(20, 1),
  max_excerpt_chars: rare(capField(220, 0, "For each line shown; 0: no limit")),
  max_match_chars: rare(capField(120, 0, "0: no limit")),
  max_files: rare(z.number().int().min(1).optional().describe("Search only the first N files")),
  max_file_bytes: rare(z.number().int().min(0).default(0).describe("Skip larger files; 0: no limit")),
  max_skipped_files: rare(capField(100, 0)),
  include_preview: rare(z.boolean().default(true).describe("Give each match's line")),
  include_skipped_files: rare(z.boolean().default(false).describe("Fill skipped_files in the JSON result")),
  timeout_sec: rare(capField(60, 1)),
}).refine(
  ({ query, queries }) => query !== undefined || queries !== undefined,
  "query or queries is required.",
).refine(({ path, paths }) => !paths || path === ".", "Pass either path or paths.");

export type SearchArgs = z.output<typeof searchInput>;
