import { basename, dirname } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { isAscii } from "#base/text/strings.ts";
import type { Context, View } from "../../../tool.ts";
import { encodingArgs, Query, requireFileOrFolder, Selection } from "../../../_engines/search/mod.ts";
import { encodingKey, requireText } from "../../../_engines/text/mod.ts";
import { FilePage } from "./file_page.ts";
import { startOfFile } from "./file_start.ts";
import type { Scan, ScanOptions, Skipped } from "./hits.ts";
import type { SearchArgs } from "./input.ts";
import { MatchPage } from "./page.ts";
import { type Coverage, remarksOn } from "./remarks.ts";
import { RipgrepScan } from "./ripgrep_scan.ts";

export interface Searched extends Coverage {
  query: Query;
  page: MatchPage | FilePage;
  truncated: boolean;
  /** What was found and what was left out, in sentences. */
  remarks: string[];
}

/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Searches as far as the limits allow. On the CLI the text is streamed as it is found. */
export async function runSearch(args: SearchArgs, caller: Context): Promise<Searched> {
  const deadline = new AbortController();
  const tooLong = new ToolError(
    "timeout",
    `The search took over ${args.timeout_sec} s.`,
    advice`Narrow the search, or pass ${{ args: { timeout_sec: 2 * (args.timeout_sec ?? 0) } }}.`,
  );
  const timer = args.timeout_sec &&
    setTimeout(() => deadline.abort(tooLong), Math.min(args.timeout_sec * 1000, MAX_TIMER_MS));
  try {
    return await search(
      args,
      timer ? { ...caller, signal: AbortSignal.any([caller.signal, deadline.signal]) } : caller,
    );
  } finally {
    if (timer) clearTimeout(timer);
  }
}

async function search(args: SearchArgs, ctx: Context): Promise<Searched> {
  const query = new Query(
    [...new Set(args.queries ?? [args.query!])],
    args.regex,
    args.flags + (args.case_sensitive ? "" : "i"),
    { wholeWord: args.whole_word, multiline: args.multiline },
  );
  const options = scanOptionsOf(args, ctx);
  const page = pageFor(args, query, options, ctx);
  const selections = selectionsOf(args, ctx);
  const coverage: Coverage = { selections, scanned: 0, stoppedAtMaxFiles: false, skipped: [] };
  const listed = new Map<string, Selection>();
  for (const selection of selections) {
    const scan = await scanOf(selection, query, {
      ...options,
      maxFiles: options.maxFiles - coverage.scanned,
    });
    for await (const hits of scan.files()) {
      const path = selection.absolute(hits.relative);
      // Paths may overlap.
      if (selections.length > 1 && !listed.has(path)) listed.set(path, selection);
      if ((listed.get(path) ?? selection) === selection) await page.add(hits, path);
      if (ctx.stream && page.text.length > 0) {
        await ctx.stream("stdout", `${page.text.splice(0).join("\n")}\n`);
      }
      if (page.isFull || ctx.signal.aborted) break;
    }
    ctx.signal.throwIfAborted();
    coverage.scanned += scan.scanned;
    coverage.stoppedAtMaxFiles ||= scan.stoppedAtMaxFiles;
    if (selections.length === 1) coverage.filesWithHits = scan.filesWithHits;
    for (const { relative, reason } of [...scan.skipped, ...selection.problems.map(skippedOf)]) {
      coverage.skipped.push({ path: selection.absolute(relative), reason });
    }
    if (page.isFull) break;
  }
  if (page.count === 0) await requireRealMiss(args, coverage, ctx.view);
  if (page.count === 0 && args.expect_none) coverage.skipped.push(...await blindSpots(args, selections));
  return {
    ...coverage,
    query,
    page,
    truncated: page.isFull || page.filesCut > 0 || coverage.stoppedAtMaxFiles,
    remarks: remarksOn(args, page, coverage, ctx.view),
  };
}

function scanOptionsOf(args: SearchArgs, ctx: Context): ScanOptions {
  const { output, context_lines, max_matches_per_file = Infinity } = args;
  const [before, after] = [args.before_lines, args.after_lines].map((lines) =>
    output === "lines" ? lines || context_lines : 0
  );
  // One more than is shown tells whether there are more.
  const maxHits = { lines: max_matches_per_file + 1, files: 1, counts: Infinity }[output];
  return {
    before,
    after,
    maxHits,
    showsLines: output === "lines",
    encoding: args.encoding,
    maxFiles: args.max_files ?? Infinity,
    maxFileBytes: args.max_file_bytes || Infinity,
    splitsFiles: ctx.stream !== undefined && before + after === 0 &&
      maxHits === Infinity,
    signal: ctx.signal,
  };
}

function pageFor(
  args: SearchArgs,
  query: Query,
  { before, after }: ScanOptions,
  ctx: Context,
): MatchPage | FilePage {
  const range = { offset: args.offset, matches: args.max_matches ?? Infinity };
  if (args.output !== "lines") return new FilePage(args.output === "counts", range, ctx);
  return new MatchPage(query, {
    ...range,
    matchesPerFile: args.max_matches_per_file ?? Infinity,
    before,
    after,
    excerptChars: args.max_excerpt_chars || Infinity,
    matchChars: args.max_match_chars || Infinity,
    previews: args.include_preview,
  }, ctx);
}

/** One for each path, except that files which follow each other in one folder share one, and so one ripgrep. */
function selectionsOf(args: SearchArgs, ctx: Context): Selection[] {
  const { globs = [] } = args;
  const chosen = [...args.pattern === "*" ? [] : [args.pattern], ...globs.filter((glob) => glob[0] !== "!")];
  const pattern = chosen.length > 1 ? `{${chosen.join(",")}}` : chosen[0] ?? "*";
  const excluded = globs.filter((glob) => glob[0] === "!").map((glob) => glob.slice(1));
  const exclude_globs = [...args.exclude_globs ?? [], ...excluded];
  const groups: { path: string; siblings?: string[] }[] = [];
  for (const path of new Set(args.paths ?? [args.path])) {
    const [info, last] = [requireFileOrFolder(path, ctx), groups.at(-1)];
    if (info.isFile && last?.siblings && dirname(last.path) === dirname(path)) {
      last.siblings.push(basename(path));
    } else groups.push({ path, siblings: info.isFile ? [] : undefined });
  }
  return groups.map((group) => new Selection({ ...args, ...group, pattern, exclude_globs }, ctx));
}

async function scanOf(
  selection: Selection,
  query: Query,
  options: ScanOptions,
): Promise<Scan> {
  if (selection.encodings(options.encoding).every(encodingArgs) && !query.options.multiline) {
    return new RipgrepScan(selection, query.args, options);
  }
  return new (await import("./decoded_scan.ts")).DecodedScan(selection, query, options);
}

/** The files that may hold the query in an encoding that nobody has named. */
async function blindSpots(args: SearchArgs, selections: Selection[]): Promise<Coverage["skipped"]> {
  if ((args.queries ?? [args.query!]).every(isAscii)) return [];
  const paths = await Promise.all(
    selections.map(async (each) =>
      (await each.undecodable(args.encoding)).map((file) => each.absolute(file))
    ),
  );
  return paths.flat().map((path) => ({ path, reason: "not valid UTF-8" }));
}

/** Throws where "no matches" would be untrue, because the search could not be made. */
async function requireRealMiss(
  args: SearchArgs,
  { selections, skipped }: Coverage,
  view: View,
): Promise<void> {
  const [path, ...others] = args.paths ?? [args.path];
  if (others.length === 0 && selections[0].onlyFile && skipped.length === 0) {
    await requireSearchable(path, selections[0].encodingOf(selections[0].onlyFile, args.encoding), view);
  }
  const gaveUp = skipped.find(({ reason }) => reason.includes("PCRE2"));
  if (gaveUp) {
    throw (await import("../../../_engines/regex/pool.ts")).tooSlow(
      `was given up in ${view.path(gaveUp.path)}`,
    );
  }
}

/** "No matches" would be wrong about a named file that ripgrep cannot read as text. */
async function requireSearchable(path: string, encoding: string, view: View): Promise<void> {
  const { start, form } = await startOfFile(path, encoding);
  requireText(start, form, view.path(path));
  if (form.encoding.unit === 4 && !encodingKey(encoding).startsWith("utf32")) {
    const next = advice`Pass ${{ args: { encoding: "utf-32" } }}.`;
    throw new ToolError(
      "unsupported",
      `${view.path(path)} is UTF-32, which is searched only on request.`,
      next,
    );
  }
}

function skippedOf(problem: string): Skipped {
  const [, relative = "", reason = problem] = problem.match(/^\.[\\/](.*?): (.*)$/s) ?? [];
  return { relative, reason };
}
