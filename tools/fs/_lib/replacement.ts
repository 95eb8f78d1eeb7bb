import { ToolError } from "../../../policy/_base/errors.ts";
import { counted, shorten } from "../../../policy/_base/text.ts";
import { Finder } from "../../_engines/regex/finder.ts";
import { describeNearest } from "../../_engines/text/nearest.ts";
import { applySplices, linesOf, type Splice, withLf } from "../../_engines/text/splice.ts";

export interface ReplacementSpec {
  old: string;
  new: string;
  regex?: boolean;
  flags?: string;
  whole_word?: boolean;
  /** The most replacements in one text; 0 means all. */
  count?: number;
}

export interface Replaced {
  raw: string;
  splices: Splice[];
}

const MAX_LINES_NAMED = 10;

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
  }

  /** Says so when the replacement looks as if it was written for JavaScript or Perl. */
  get dollarWarning(): string | undefined {
    const reference = this.spec.regex && this.#finder!.translation.groupCount > 0 &&
      this.spec.new.match(/\$(\d|\{\w+\})/)?.[0];
    return reference
      ? `${reference} in the replacement was taken literally. A group is written \\1 or \\g<name>.`
      : undefined;
  }

  async applyTo(raw: string, signal: AbortSignal): Promise<Replaced> {
    const limit = this.spec.count || Infinity;
    const { old, new: fresh } = this.spec;
    // Whoever writes a CR into `old` knows the file's endings, and may be changing them.
    if (!this.#finder && old.includes("\r") && raw.includes(old)) {
      const splices = literalSplices(raw, old, fresh, limit);
      const pieces = splices.map(({ start }, index) =>
        raw.slice(splices[index - 1]?.end ?? 0, start) + fresh
      );
      return { raw: pieces.join("") + raw.slice(splices.at(-1)!.end), splices };
    }
    const text = withLf(raw);
    const splices = this.#finder
      ? (await this.#finder.find([text], limit, signal))[0]
      : literalSplices(text, withLf(old), fresh, limit);
    return { raw: splices.length > 0 ? applySplices(raw, splices) : raw, splices };
  }

  /** The error for finding nothing in `where`. With the file's text it shows the nearest line. */
  noMatch(where: string, raw?: string): ToolError {
    const { old, regex, flags = "" } = this.spec;
    const cause = `${regex ? "The pattern" : "The text"} ${
      JSON.stringify(shorten(old, 80))
    } was not found in ${where}.`;
    if (raw === undefined) return new ToolError("no_match", cause);
    const forgotM = regex && /(?<![[\\])[$^]/.test(old) && !flags.includes("m");
    // A regex has no nearest line, but its longest run of plain text has.
    const plain = regex
      ? old.replace(/\\(\W)/g, "$1").split(/\\\w|\[.*?\]|[()[\]{}|*+?^$.]/).sort((a, b) =>
        b.length - a.length
      )[0]
      : old;
    const nearest = describeNearest(linesOf(withLf(raw)), linesOf(withLf(plain)));
    return new ToolError(
      "no_match",
      cause,
      [forgotM && 'Pass flags: "m" for ^ and $ to match at each line.', nearest].filter(Boolean).join("\n"),
    );
  }
}

function literalSplices(text: string, old: string, fresh: string, limit: number): Splice[] {
  const splices: Splice[] = [];
  for (
    let start = text.indexOf(old);
    start >= 0 && splices.length < limit;
    start = text.indexOf(old, start + old.length)
  ) {
    splices.push({ start, end: start + old.length, text: fresh });
  }
  return splices;
}

/** "lines 3, 9", for the first few splices of a text. */
export function linesOfSplices(raw: string, splices: Splice[]): string {
  const text = withLf(raw);
  const numbers = new Set(
    splices.slice(0, MAX_LINES_NAMED).map(({ start }) => text.slice(0, start).split("\n").length),
  );
  return `${numbers.size === 1 ? "line" : "lines"} ${[...numbers].join(", ")}${
    splices.length > MAX_LINES_NAMED ? " and more" : ""
  }`;
}

export function wrongCount(found: number, expected: number, where: string): ToolError {
  const cause = `Found ${counted(found, "match", "matches")}, but expected_count is ${expected}: ${where}.`;
  return new ToolError(
    "conflict",
    cause,
    "Nothing was changed. Add surrounding text to narrow it, or correct expected_count.",
  );
}
