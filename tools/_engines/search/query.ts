import { ToolError } from "../../../policy/_base/errors.ts";
import { escapeRegex, Finder } from "../regex/finder.ts";
import { translate } from "../regex/translate.ts";

/** A match within a line, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
  query: string;
}

/** What a search looks for. Making one checks the syntax. */
export class Query {
  /** The ripgrep arguments that find the lines. */
  readonly args: string[];
  readonly ignoresCase: boolean;
  readonly #finders: Finder[];

  constructor(readonly texts: string[], regex: boolean, flags: string) {
    if (!regex && texts.some((text) => text.includes("\n"))) {
      throw new ToolError(
        "invalid_arguments",
        "A query cannot hold a line break: search goes line by line.",
        "Search for one of its lines, with after_lines.",
      );
    }
    this.#finders = regex || texts.length > 1 ? texts.map((text) => new Finder({ text, regex, flags })) : [];
    const translations = texts.map((text, index) =>
      translate(
        regex ? text : escapeRegex(text),
        regex ? flags : flags.replace(/x/gi, ""),
        "ripgrep",
        `q${index}g`,
      )
    );
    this.ignoresCase = translations.every(({ ignoreCase }) => ignoreCase);
    // "auto" falls back to PCRE2 for what the faster engine turns down, such as a \n that can never match.
    const engine = translations.some(({ backtracks }) => backtracks) ? "pcre2" : "auto";
    const patterns = translations.map(({ source, ignoreCase }) =>
      `--regexp=${ignoreCase ? `(?i:${source})` : source}`
    );
    // Only a regex can see the end of a line.
    this.args = [`--engine=${engine}`, ...regex ? ["--crlf"] : [], ...patterns];
  }

  /** Every query's matches in each line. ripgrep's own would hide those that overlap, and not say whose they are. */
  async spansIn(lines: string[], limit: number, signal: AbortSignal): Promise<Span[][]> {
    const found = await Promise.all(this.#finders.map((finder) => finder.find(lines, limit, signal)));
    return lines.map((_, line) =>
      this.texts.flatMap((query, index) =>
        found[index][line].map(({ start, end }) => ({ start, end, query }))
      ).sort((a, b) => a.start - b.start)
    );
  }
}
