// What a reply shows in place of all the output: the lines that the caller chose, or else what went wrong.
import { sep } from "node:path";
import { join as joinWords } from "shlex";
import { ToolError } from "#base/errors.ts";
import { Pacer } from "#base/async/waiting.ts";
import { byteLength, counted } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import type { Running } from "../background.ts";
import type { Log } from "./log.ts";

/** Output up to this size is shown whole. */
const SHORT_BYTES = 3700;
const SAMPLE_BYTES = 64 * 1024;
/** Of a run that passed, this share of the lines must be routine. TAP has one such line in five. */
const ROUTINE = { share: 0.15, lines: 20 };
const DIFF = /^(?:diff |--- .*\n\+\+\+ |commit [\da-f]{7})/;

/** What a result says of lines that were left out on purpose. */
export interface Shortened {
  total_lines: number;
  shown_lines: number;
  failures?: number;
  failures_left_out?: number;
  other_errors_left_out?: number;
  /** There were too many failures to count them all. */
  is_partial?: true;
}

/** Picks the lines of a batch that match. */
export type LineFilter = (lines: string[]) => Promise<string[]>;

/** A regex in the dialect of search. Throws if it is none. */
export async function compileFilter(pattern: string, { signal }: Context): Promise<LineFilter> {
  const { Finder } = await import("../../../_engines/regex/finder.ts");
  const finder = new Finder({ text: pattern, regex: true, flags: "m" });
  return async (lines) => {
    const matches = await finder.find(lines, 1, signal);
    return lines.filter((_, at) => matches[at].length > 0);
  };
}

/** Passes on the lines that match, or the last `tail` of those. Warns and returns nothing if the filter fails. */
export async function selectLines(
  log: Log,
  { filter, tail }: { filter?: LineFilter; tail?: number },
  keep: (text: string) => void,
  ctx: Context,
): Promise<Shortened | undefined> {
  const counts = { total_lines: 0, shown_lines: 0 };
  let last: string[] = [];
  const show = (lines: string[]): void => {
    counts.shown_lines += lines.length;
    keep(lines.map((line) => `${line}\n`).join(""));
  };
  try {
    for await (const lines of log.lines()) {
      counts.total_lines += lines.length;
      const matching = filter ? await filter(lines) : lines;
      if (tail === undefined) show(matching);
      else last = last.concat(matching).slice(-tail);
    }
  } catch (error) {
    // The command has run, so its outcome must still be told.
    if (!(error instanceof ToolError) && !ctx.signal.aborted) throw error;
    ctx.warn(`The filter was not applied: ${(error as Error).message}`);
    return undefined;
  }
  show(last);
  return counts;
}

/** What went wrong in the output from an offset on, if that is long and comes from a build or a test run. */
export async function digestLog(
  { log, launch }: Running,
  from: number,
  hasFailed: boolean,
  maxBytes: number,
): Promise<{ text: string; shortened: Shortened } | undefined> {
  if (log.end - from <= SHORT_BYTES || DIFF.test(log.text(from, from + 500))) return undefined;
  const [{ LineReader }, { digestOf }, { kindOf }] = await Promise.all([
    import("../digest/lines.ts"),
    import("../digest/digest.ts"),
    import("../digest/vocabulary.ts"),
  ]);
  const sample = log.text(Math.max(from, log.end - SAMPLE_BYTES)).split("\n");
  const routine = sample.filter((line) => kindOf(line) === "routine").length;
  const isMostlyRoutine = routine >= Math.max(ROUTINE.lines, sample.length * ROUTINE.share);
  if (!hasFailed && !isMostlyRoutine) return undefined;
  if (await isListing(launch.command)) return undefined;
  const [reader, pacer] = [new LineReader(), new Pacer()];
  for await (const lines of log.lines(from)) {
    for (const line of lines) reader.add(line);
    if (pacer.isOver) await pacer.pass();
  }
  const { text, ...counts } = digestOf(reader.finish(), launch.cwd + sep, maxBytes);
  if (counts.failures === 0 && !isMostlyRoutine) return undefined;
  // Too little would be saved to be worth what is lost.
  if (counts.failures > 5 && log.end - from <= Math.min(maxBytes, byteLength(text) * 1.25)) return undefined;
  return { text, shortened: { ...counts, ...reader.isPartial && { is_partial: true } } };
}

/** What a command that only reads prints is what was asked for, whatever words are in it. */
async function isListing(command: string[]): Promise<boolean> {
  const { onlyReads } = await import("../../../_engines/guard/mod.ts");
  const isScript = command.length === 3 && /^(\/bin\/)?(ba|z)?sh$/.test(command[0]) && command[1] === "-c";
  return onlyReads({ text: isScript ? command[2] : joinWords(command), dialect: "posix" });
}

/** Such as "Folded to 40 of 900 lines, with 5 distinct failures." */
export function describeShortened(shortened: Shortened): string {
  const { total_lines, shown_lines, failures, failures_left_out, other_errors_left_out, is_partial } =
    shortened;
  const lines = `${shown_lines} of ${counted(total_lines, "line")}`;
  if (failures === undefined) return `Shows ${lines}.`;
  const leftOut = [
    failures_left_out && `${counted(failures_left_out, "more failure")}`,
    other_errors_left_out && counted(other_errors_left_out, "other error message"),
  ].filter(Boolean).join(" and ");
  const found = failures > 0 ? `, with ${counted(failures - failures_left_out!, "distinct failure")}` : "";
  const partial = is_partial ? " There were too many errors to count the later ones." : "";
  return `Folded to ${lines}${found}${leftOut && `; left out: ${leftOut}`}.${partial}`;
}
