import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted, isAscii, shorten, sliceWhole } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import {
  invalidBytesError,
  MAX_LINES_QUOTED,
  type TextFile,
  unlessForced,
} from "../../_engines/transaction/mod.ts";
import { Finder } from "../../_engines/regex/mod.ts";
import {
  countLineEnds,
  describeNearest,
  fitSplices,
  Lines,
  linesOf,
  type RawSplice,
  type Splice,
  withLf,
} from "../../_engines/text/mod.ts";

export interface ReplacementSpec {
  old: string;
  new: string;
  regex?: boolean;
  flags?: string;
  whole_word?: boolean;
  /** The most replacements in one text; 0 means all. */
  count?: number;
  force: boolean;
}

export interface Replaced {
  count: number;
  splices: Iterable<RawSplice>;
}

/** One replacement, ready to be made in any number of texts. */
export class Replacement {
  readonly #finder: Finder | undefined;

  constructor(readonly spec: ReplacementSpec) {
    const { old, regex = false, flags = "", whole_word } = spec;
    // Plain text needs no regex, whose size V8 limits.
    const isPlain = !regex && !flags && !whole_word;
    this.#finder = isPlain
      ? undefined
      : new Finder({ text: regex ? old : withLf(old), regex, flags, wholeWord: whole_word }, spec.new);
    if (regex && !spec.force) this.#refuseForeignGroups();
  }

  /** Other dialects write a group as $1, and the match as $&, $0 or \0. In Python's these are plain text, or a NUL. */
  #refuseForeignGroups(): void {
    const [whole] = this.spec.new.replaceAll("\\\\", "").match(/\$&|\$0(?!\.?\d)|\$\{0\}|\\0(?![0-7])/) ?? [];
    if (whole) {
      const result = whole.startsWith("$") ? "as it is" : "as a NUL";
      const cause = `${whole} in the replacement would be written ${result}, and not as the whole match.`;
      throw unlessForced(cause, "The whole match is written \\g<0>.", "invalid_arguments");
    }
    const { groupCount, groupNumbers } = this.#finder!.translation;
    for (const [written, digit, name] of this.spec.new.matchAll(/\$(?:(\d)|[{<](\w+)[}>])/g)) {
      const group = digit ?? name;
      const number = Number(group) || groupNumbers[group];
      if (!(number <= groupCount)) continue;
      const cause =
        `${written} in the replacement would be written as it is, and not as the pattern's group.`;
      throw unlessForced(cause, `The group is written \\g<${group}>.`, "invalid_arguments");
    }
  }

  async findIn(raw: string, signal: AbortSignal): Promise<Replaced> {
    const limit = this.spec.count || Infinity;
    const { old, new: fresh } = this.spec;
    // Whoever writes a CR into `old` knows the file's endings, and may be changing them.
    if (!this.#finder && old.includes("\r") && raw.includes(old)) {
      const splices = await literalSplices(raw, old, fresh, limit, signal);
      return { count: splices.length, splices };
    }
    const text = withLf(raw);
    const splices = this.#finder
      ? (await this.#finder.find([text], limit, signal))[0]
      : await literalSplices(text, withLf(old), fresh, limit, signal);
    return { count: splices.length, splices: fitSplices(raw, splices) };
  }

  /** The error for finding nothing in `where`. With the file it names the likely cause and the nearest line. */
  noMatch(where: string, file?: TextFile): ToolError {
    const { old, regex, flags = "" } = this.spec;
    if (file?.hasInvalidBytes && !isAscii(old)) return invalidBytesError(file);
    const cause = `${regex ? "The pattern" : "The text"} ${
      JSON.stringify(shorten(old, 80))
    } was not found in ${where}.`;
    const forgotM = regex && /(?<![[\\])[$^]/.test(old) && !flags.includes("m");
    // A regex has no nearest line, but its longest run of plain text has.
    const plain = regex
      ? old.replace(/\\(\W)/g, "$1").split(/\\\w|\[.*?\]|[()[\]{}|*+?^$.]/).sort((a, b) =>
        b.length - a.length
      )[0]
      : old;
    const crAdvice = regex && /\r|(?<!\\)\\(r|x0[dD])(?![?*])/.test(old)
      ? "A pattern sees every CRLF as LF, so write \\n for a line break.\n"
      : "";
    const flagAdvice = file && forgotM
      ? advice`Pass ${{ args: { flags: "m" } }} for ^ and $ to match at each line.\n`
      : "";
    const nearest = file && describeNearest(new Lines(file.raw), linesOf(withLf(plain)));
    return new ToolError("no_match", cause, advice`${crAdvice}${flagAdvice}${nearest}`);
  }
}

async function literalSplices(
  text: string,
  old: string,
  fresh: string,
  limit: number,
  signal: AbortSignal,
): Promise<Splice[]> {
  const splices: Splice[] = [];
  const pacer = new Pacer(signal);
  for (
    let start = text.indexOf(old);
    start >= 0 && splices.length < limit;
    start = text.indexOf(old, start + old.length)
  ) {
    if (splices.push({ start, end: start + old.length, text: fresh }) % 1024 === 0 && pacer.isOver) {
      await pacer.pass();
    }
  }
  return splices;
}

/** "a.py, lines 3, 9", and then those lines, for the first few matches in a file. */
export function quoteMatches({ raw, shown }: TextFile, { count, splices }: Replaced): string {
  const quotes = new Map<number, string>();
  let [line, countedTo] = [1, 0];
  for (const { start } of Iterator.from(splices).take(MAX_LINES_QUOTED)) {
    line += countLineEnds(raw, countedTo, start);
    countedTo = start;
    const before = sliceWhole(raw, start - 60, start).split("\n").at(-1)!;
    if (!quotes.has(line)) quotes.set(line, before + sliceWhole(raw, start, start + 100).split(/\r?\n/)[0]);
  }
  const more = count > MAX_LINES_QUOTED ? " and more" : "";
  const heading = `${shown}, ${quotes.size === 1 ? "line" : "lines"} ${[...quotes.keys()].join(", ")}${more}`;
  return [heading, ...[...quotes].map((quote) => quote.join("\t"))].join("\n");
}

export function wrongCount(found: number, expected: number, where: string): ToolError {
  const cause = `Found ${counted(found, "match", "matches")}, but expected_count is ${expected}: ${where}`;
  return new ToolError(
    "conflict",
    cause,
    "Nothing was changed. Add surrounding text to narrow it, or correct expected_count.",
  );
}
