// The sentences that follow a search's results: what was found, how to go on, and what was left out.
import { counted } from "#base/text/strings.ts";
import type { View } from "../../../tool.ts";
import { otherEncodingAdvice, type Selection } from "../../../_engines/search/mod.ts";
import type { SearchArgs } from "./input.ts";
import type { Results } from "./page.ts";

/** What the scans of all paths have gone through. */
export interface Coverage {
  selections: Selection[];
  scanned: number;
  filesWithHits?: number;
  stoppedAtMaxFiles: boolean;
  skipped: { path: string; reason: string }[];
}

export function remarksOn(args: SearchArgs, page: Results, coverage: Coverage, view: View): string[] {
  return [
    ...findings(args, page, coverage, view),
    ...page.count === 0 ? likelyMistakes(args, view) : [],
    ...omissions(page, coverage, view),
  ].filter((remark) => typeof remark === "string");
}

type Remark = string | false | undefined;

function findings(args: SearchArgs, page: Results, coverage: Coverage, view: View): Remark[] {
  const { scanned, filesWithHits, selections, stoppedAtMaxFiles } = coverage;
  const files = counted(page.fileCount, "file");
  const total = filesWithHits === undefined ? "" : ` (${counted(filesWithHits, "file")} in all)`;
  const found = args.output === "files"
    ? "Matches"
    : args.output === "counts" && !args.multiline
    ? counted(page.count, "matching line")
    : counted(page.count, "match", "matches");
  return [
    page.count > 0 ? `${found} in ${files}.` : (scanned === 0 && selections[0].globAdvice) ||
      `No ${args.offset > 0 ? "further " : ""}matches in ${counted(scanned, "file")}.`,
    page.isFull &&
    `There are more${total}: narrow the search, or continue with ${view.args({ offset: page.nextOffset })}.`,
    page.filesCut > 0 &&
    `${counted(page.filesCut, "file")} had over ${args.max_matches_per_file}; to see more, pass ${
      view.args({ max_matches_per_file: 10 * args.max_matches_per_file! })
    }.`,
    stoppedAtMaxFiles && `Files beyond ${view.args({ max_files: args.max_files })} were not searched.`,
  ];
}

function likelyMistakes(args: SearchArgs, view: View): Remark[] {
  const texts = args.queries ?? [args.query!];
  const holds = (sign: RegExp): boolean => texts.some((text) => sign.test(text));
  return [
    !args.regex && holds(/\.\*|\w\\?\|\w|\\[bdnsw]/) &&
    `The query was taken literally; for a regex pass ${view.args({ regex: true })}.`,
    args.regex && !args.multiline && holds(/\n|\\n/) &&
    `Search goes line by line, so \\n never matches; pass ${view.args({ multiline: true })}.`,
    args.regex && holds(/\r|\\r(?![?*])/) && "A pattern sees every CRLF as LF.",
    otherEncodingAdvice(args.encoding, texts, view),
  ];
}

function omissions(page: Results, { skipped, selections }: Coverage, view: View): Remark[] {
  const named = skipped.slice(0, 3).map(({ path, reason }) => `${view.path(path)} (${reason.slice(0, 80)})`);
  const folders = selections.filter(({ onlyFile }) => !onlyFile);
  const cure = page.count === 0
    ? `; to include ignored files, name their folder or pass ${view.args({ respect_common_ignores: false })}`
    : "";
  return [
    skipped.length > 0 &&
    `Skipped ${counted(skipped.length, "file")}: ${named.join(", ")}${skipped.length > 3 ? ", ..." : ""}.`,
    page.count === 0 && folders.values().map(({ linkAdvice }) => linkAdvice).find(Boolean),
    folders.length > 0 &&
    (folders.some(({ heedsIgnores }) => heedsIgnores)
      ? `Ignored files, binary files and .git were left out${cure}.`
      : "Binary files and .git were left out."),
  ];
}
