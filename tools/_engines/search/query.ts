import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { classBody, escapeRegex, Finder, translate } from "../regex/mod.ts";
import { withLf } from "../text/mod.ts";
import { asksForLineBreak, withinOneLine } from "./one_line.ts";

/** A match within a text, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
  query: string;
}

export interface QueryOptions {
  wholeWord?: boolean;
  /** The subject is a whole file with LF endings. Such a query is not for ripgrep. */
  multiline?: boolean;
}

/** What a search looks for. Making one checks the syntax. */
export class Query {
  /** The ripgrep arguments that find the lines. */
  readonly args: string[];
  readonly ignoresCase: boolean;
  #finders: Finder[] | undefined;

  constructor(
    readonly texts: string[],
    readonly regex: boolean,
    readonly flags: string,
    readonly options: QueryOptions = {},
  ) {
    if (!regex && !options.multiline && texts.some((text) => text.includes("\n"))) {
      throw new ToolError(
        "invalid_arguments",
        "A query cannot hold a line break: search goes line by line.",
        advice`Pass ${{ args: { multiline: true } }} to let a match span lines.`,
      );
    }
    if (regex) this.#finders = this.#makeFinders();
    const translations = texts.map((text, index) =>
      translate(regex ? text : escapeRegex(text), this.#flagsThatApply, "ripgrep", `q${index}g`)
    );
    this.ignoresCase = translations.every(({ ignoreCase }) => ignoreCase);
    // The faster engine has no look-arounds, and turns down a line break, although that simply never matches.
    const needsPcre2 = options.wholeWord ||
      translations.some(({ backtracks, source }) => backtracks || (regex && asksForLineBreak(source)));
    const word = options.wholeWord && `[${classBody("w", flags.includes("a"), "ripgrep")}]`;
    const patterns = translations.map(({ source, ignoreCase }) => {
      const body = `(?${ignoreCase ? "i" : ""}:${needsPcre2 && regex ? withinOneLine(source) : source})`;
      return `--regexp=${word ? `(?<!${word})${body}(?!${word})` : body}`;
    });
    // Only a regex can see the end of a line.
    this.args = [`--engine=${needsPcre2 ? "pcre2" : "auto"}`, ...regex ? ["--crlf"] : [], ...patterns];
  }

  /** Every query's matches in each text. ripgrep's own would hide those that overlap, and not say whose they are. */
  async spansIn(subjects: string[], limit: number, signal: AbortSignal): Promise<Span[][]> {
    this.#finders ??= this.#makeFinders();
    const found = await Promise.all(this.#finders.map((finder) => finder.find(subjects, limit, signal)));
    return subjects.map((_, subject) =>
      this.texts.flatMap((query, index) =>
        found[index][subject].map(({ start, end }) => ({ start, end, query }))
      ).sort((a, b) => a.start - b.start)
    );
  }

  get #flagsThatApply(): string {
    return this.regex ? this.flags : this.flags.replace(/x/gi, "");
  }

  #makeFinders(): Finder[] {
    const { regex, options: { wholeWord, multiline } } = this;
    const flags = this.#flagsThatApply + (multiline ? "m" : "");
    return this.texts.map((text) =>
      new Finder({ text: regex ? text : withLf(text), regex, flags, wholeWord })
    );
  }
}
