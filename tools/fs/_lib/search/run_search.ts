import { ToolError } from "../../../../policy/_base/errors.ts";
import { counted } from "../../../../policy/_base/text.ts";
import type { Context, View } from "../../../tool.ts";
import { fileSource } from "../read/source.ts";
import { requireText, SNIFFED_BYTES } from "../../../_engines/text/binary.ts";
import { formOf } from "../../../_engines/text/encoding.ts";
import { Scan, type Skipped } from "./hits.ts";
import type { SearchArgs } from "./input.ts";
import { SearchPage } from "./page.ts";
import { Query } from "../../../_engines/search/query.ts";
import { encodingArgs, otherEncodingAdvice } from "../../../_engines/search/ripgrep.ts";
import { Selection } from "../../../_engines/search/selection.ts";

export interface Searched {
  query: Query;
  page: SearchPage;
  scanned: number;
  skipped: { path: string; reason: string }[];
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
    "Narrow path or pattern, or raise timeout_sec.",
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
  const { before_lines: before, after_lines: after, max_matches_per_file: matchesPerFile = Infinity } = args;
  const query = new Query(
    [...new Set(args.queries ?? [args.query!])],
    args.regex,
    args.flags + (args.case_sensitive ? "" : "i"),
  );
  const selection = new Selection(args, ctx);
  const scan = new Scan(selection, {
    args: [
      ...query.args,
      ...encodingArgs(args.encoding),
      `--before-context=${before}`,
      `--after-context=${after}`,
      // One more than is shown tells whether there are more.
      ...matchesPerFile < Infinity ? [`--max-count=${matchesPerFile + 1}`] : [],
    ],
    maxFiles: args.max_files ?? Infinity,
    maxFileBytes: args.max_file_bytes || Infinity,
    splitsFiles: ctx.stream !== undefined && before + after === 0 && matchesPerFile === Infinity,
    signal: ctx.signal,
  });
  const page = new SearchPage(selection, query, {
    offset: args.offset,
    matches: args.max_matches ?? Infinity,
    matchesPerFile,
    before,
    after,
    excerptChars: args.max_excerpt_chars || Infinity,
    matchChars: args.max_match_chars || Infinity,
    previews: args.include_preview,
  }, ctx);
  for await (const file of scan.files()) {
    await page.add(file);
    if (ctx.stream && page.text.length > 0) await ctx.stream("stdout", `${page.text.splice(0).join("\n")}\n`);
    if (page.isFull || ctx.signal.aborted) break;
  }
  ctx.signal.throwIfAborted();
  if (selection.onlyFile && page.count === 0 && scan.skipped.length === 0) {
    await requireSearchable(args.path, args, ctx.view);
  }
  const skipped = [...scan.skipped, ...selection.problems.map(skippedOf)];
  const gaveUp = skipped.find(({ reason }) => reason.includes("PCRE2"));
  if (gaveUp && page.count === 0) {
    throw (await import("../../../_engines/regex/pool.ts")).tooSlow(`was given up in ${gaveUp.relative}`);
  }
  return {
    query,
    page,
    scanned: scan.scanned,
    skipped: skipped.map(({ relative, reason }) => ({ path: selection.absolute(relative), reason })),
    truncated: page.isFull || page.filesCut > 0 || scan.stoppedAtMaxFiles,
    remarks: [
      ...findings(args, page, scan, selection, ctx.view),
      ...omissions(args, page, skipped, selection, ctx.view),
    ],
  };
}

/** "No matches" would be wrong about a named file that ripgrep cannot read as text. */
async function requireSearchable(path: string, { encoding }: SearchArgs, view: View): Promise<void> {
  using source = fileSource(path, Deno.statSync(path));
  const start = source.slice(0, SNIFFED_BYTES);
  const form = await formOf(start, encoding);
  requireText(start, form, view.path(path));
  if (form.encoding.unit === 4) {
    throw new ToolError("unsupported", `${view.path(path)} is UTF-32, which can be read but not searched.`);
  }
}

function skippedOf(problem: string): Skipped {
  const [, relative = "", reason = problem] = problem.match(/^\.[\\/](.*?): (.*)$/s) ?? [];
  return { relative, reason };
}

function findings(
  args: SearchArgs,
  page: SearchPage,
  scan: Scan,
  selection: Selection,
  view: View,
): string[] {
  const remarks: string[] = [];
  if (page.count > 0) {
    remarks.push(`${counted(page.count, "match", "matches")} in ${counted(page.fileCount, "file")}.`);
  } else if (scan.scanned === 0 && selection.globAdvice) remarks.push(selection.globAdvice);
  else remarks.push(`No ${args.offset > 0 ? "further " : ""}matches in ${counted(scan.scanned, "file")}.`);
  if (page.isFull) {
    const total = scan.filesWithHits === undefined ? "" : ` (${counted(scan.filesWithHits, "file")} in all)`;
    remarks.push(
      `There are more${total}: narrow the search, or continue with ${
        view.args({ offset: args.offset + page.count })
      }.`,
    );
  }
  if (page.filesCut > 0) {
    remarks.push(
      `${
        counted(page.filesCut, "file")
      } had over ${args.max_matches_per_file}; raise max_matches_per_file to see all.`,
    );
  }
  if (scan.stoppedAtMaxFiles) remarks.push("Files beyond max_files were not searched.");
  if (page.count > 0) return remarks;
  const texts = args.queries ?? [args.query!];
  if (!args.regex && texts.some((text) => /\.\*|\w\|\w|\\[bdsw]/.test(text))) {
    remarks.push(`The query was taken literally; for a regex pass ${view.args({ regex: true })}.`);
  }
  if (args.regex && texts.some((text) => /\n|\\n/.test(text))) {
    remarks.push("Search goes line by line, so \\n never matches.");
  }
  const advice = otherEncodingAdvice(args.encoding, texts, view);
  return advice ? [...remarks, advice] : remarks;
}

function omissions(
  args: SearchArgs,
  page: SearchPage,
  skipped: Skipped[],
  selection: Selection,
  view: View,
): string[] {
  const named = skipped.slice(0, 3).map(({ relative, reason }) =>
    `${view.path(selection.absolute(relative))} (${reason.slice(0, 80)})`
  );
  const remarks = skipped.length > 0
    ? [`Skipped ${counted(skipped.length, "file")}: ${named.join(", ")}${skipped.length > 3 ? ", ..." : ""}.`]
    : [];
  if (selection.onlyFile) return remarks;
  if (!args.respect_common_ignores) return [...remarks, "Binary files and .git were left out."];
  const cure = page.count === 0
    ? `; to include ignored files, name their folder or pass ${view.args({ respect_common_ignores: false })}`
    : "";
  return [...remarks, `Ignored files, binary files and .git were left out${cure}.`];
}
