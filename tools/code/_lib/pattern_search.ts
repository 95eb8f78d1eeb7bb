import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { filesHolding, wordPattern } from "../../_engines/search/mod.ts";
import {
  findFaults,
  type Grammar,
  grammarOf,
  isComponent,
  KEYWORDS,
  type Language,
  LANGUAGES,
  looksBroken,
  markupOf,
  type Match,
  METAVARIABLE,
  type ParsedPattern,
  parsePattern,
  scan,
  type Source,
} from "../../_engines/syntax/mod.ts";
import { withLf } from "../../_engines/text/mod.ts";
import { SourceFiles, type SourceSpec } from "./source_files.ts";

/** It must fit on a Windows command line several times over. */
const MAX_PATTERN_CHARS = 2000;

/** Checking that files parse doubles the work. In a larger batch, only those that look broken are checked. */
const MAX_ALL_CHECKED = 200;
/** The cross-check takes one search for each word. */
const MAX_CROSS_CHECKED_WORDS = 3;

/** Starts the names that are given to `$_` and `$$$`. */
export const UNNAMED = "UNNAMED_";

export const patternField = z.string().trim().min(1).max(MAX_PATTERN_CHARS)
  .refine((pattern) => !pattern.includes("\0"), "A pattern cannot hold a NUL character.");

export const languageField = z.enum(Object.keys(LANGUAGES) as [Language]).optional();

export interface FileMatches {
  source: Source;
  matches: Match[];
}

/** Finds a pattern in the files of a call. */
export class PatternSearch {
  readonly files: SourceFiles;
  /** The components whose markup, which is not parsed, holds the pattern's words. */
  readonly inMarkup: string[] = [];
  readonly #pattern: string;
  /** The pattern's words, the longest first. A file with a match must hold them all. */
  readonly #words: string[];
  readonly #parsed = new Map<Grammar, ParsedPattern | undefined>();
  #searchedFiles = 0;

  constructor(private readonly spec: SourceSpec & { pattern: string }, private readonly ctx: Context) {
    this.files = new SourceFiles(spec, ctx);
    let count = 0;
    // `uncovered` must know what every metavariable stood for.
    this.#pattern = withLf(spec.pattern).replace(
      METAVARIABLE,
      (name) => /^\$+[A-Z]/.test(name) ? name : `${name.match(/^\$+/)}${UNNAMED}${count++}`,
    );
    const literal = this.#pattern.replace(METAVARIABLE, " ");
    if (literal.trim() === "") {
      const next = "Put some code around it, as in foo($A).";
      throw new ToolError(
        "invalid_arguments",
        "A pattern of metavariables alone would match everything.",
        next,
      );
    }
    this.#words = [...new Set(literal.match(/\w+/g))].sort((a, b) => b.length - a.length);
  }

  /** The pattern's words that are names, and not keywords. */
  get #names(): string[] {
    return this.#words.filter((word) => !KEYWORDS.has(word) && !/^\d/.test(word));
  }

  /** The word by which a reply refers to the pattern. */
  get word(): string {
    return this.#names[0] ?? this.#words[0] ?? this.spec.pattern;
  }

  /** The files that have matches, a batch at a time and in the order of their paths. */
  async *batches(): AsyncGenerator<FileMatches[]> {
    const { spec: { language }, ctx: { signal } } = this;
    const [candidates] = await Promise.all([
      this.files.list(this.#words[0]),
      language && language !== "vue" && language !== "svelte" && this.#parse(language),
    ]);
    for await (const read of this.files.readInBatches(candidates)) {
      const all = read.filter(({ text }) =>
        this.files.isOneFile || this.#words.every((word) => text.includes(word))
      );
      await Promise.all(
        [...new Set(all.map(({ grammar }) => grammar))].map((grammar) => this.#parse(grammar)),
      );
      const sources = all.filter(({ grammar }) => this.#parsed.get(grammar));
      const rulesFor = (grammar: Grammar) => this.#parsed.get(grammar)!.rules;
      const checked = sources.length > MAX_ALL_CHECKED ? sources.filter(looksBroken) : sources;
      const [found] = await Promise.all([scan(sources, rulesFor, signal), findFaults(checked, signal)]);
      this.files.noteFaults(checked.filter((source) => this.#mayHideMatch(source)));
      this.inMarkup.push(...all.filter((source) => this.#isInMarkup(source)).map(({ path }) => path));
      this.#searchedFiles += sources.length;
      yield sources.map((source, index) => ({ source, matches: this.#tidied(source, found[index]) })).filter((
        { matches },
      ) => matches.length > 0);
    }
  }

  /** The files that hold the pattern's names where no parser looked: in markup, or in a file of another type. */
  async notReached(): Promise<string[]> {
    let holders: string[] | undefined = this.files.isOneFile ? [] : undefined;
    for (const name of this.#names.slice(0, MAX_CROSS_CHECKED_WORDS)) {
      if (holders?.length === 0) break;
      const earlier: Set<string> | undefined = holders && new Set(holders);
      holders = (await filesHolding(wordPattern(name), this.spec, this.ctx))
        .filter((path) => earlier?.has(path) ?? !grammarOf(path));
    }
    return [...this.inMarkup, ...holders ?? []];
  }

  #isInMarkup({ path, text }: Source): boolean {
    if (!isComponent(path)) return false;
    const markup = markupOf(text);
    const parts = this.#words.length > 0
      ? this.#words.map(wordPattern)
      : this.#pattern.replace(METAVARIABLE, " ").trim().split(/\s+/).map(RegExp.escape);
    return parts.every((part) => new RegExp(part).test(markup));
  }

  /** A small error hides a match only in its own lines. */
  #mayHideMatch(source: Source): boolean {
    const { breaksStructure = false, problems = [] } = source.fault ?? {};
    return breaksStructure ||
      problems.some(({ offset, end = offset }) =>
        source.text.slice(source.startOfLine(offset), source.endOfLine(end)).includes(this.#words[0] ?? "")
      );
  }

  /** Warns of what was not searched. Throws if that is because the pattern parses in no language. */
  finish(): void {
    const refused = [...this.#parsed].filter(([, parsed]) => !parsed).map(([grammar]) => grammar).sort().join(
      ", ",
    );
    if (refused && this.#searchedFiles === 0) {
      throw new ToolError(
        "invalid_arguments",
        `The pattern does not parse as one piece of ${refused} code.`,
        "Write one whole expression, statement or definition, with its brackets closed. " +
          "$A stands for one node and $$$A for any number, as in foo($A, $$$REST); their names are in capitals.",
      );
    }
    if (refused) this.ctx.warn(`The pattern does not parse as ${refused}, so such files were not searched.`);
    this.files.warn();
  }

  /** Whether every file that could hold a match was searched. */
  get isComplete(): boolean {
    return !this.files.skippedAny && this.inMarkup.length === 0 && [...this.#parsed.values()].every(Boolean);
  }

  /** Why nothing may have been found. */
  async explanation(): Promise<string> {
    const { language } = this.spec;
    const words = this.#words.length > 0 &&
      `the word${this.#words.length > 1 ? "s" : ""} ${this.#words.join(", ")}`;
    const left = this.files.isOneFile ? "" : " Ignored files were left out.";
    if (this.#searchedFiles === 0) {
      const all = await this.files.list();
      const kind = `${language ?? "source"} file`;
      if (all.length === 0) return `There is no ${kind} to search.${left}`;
      await this.#parse(grammarOf(all[0])!);
      const unparsed = [...this.#parsed.values()].some(Boolean) ? "" : " The pattern does not parse, either.";
      const lacking = words ? ` that can be parsed holds ${words}` : " can be parsed";
      return `None of the ${counted(all.length, kind)}${lacking}.${unparsed}${this.#nameAdvice}${left}`;
    }
    const kinds = new Set([...this.#parsed.values()].flatMap((parsed) => parsed?.kinds ?? []));
    const holding = words && !this.files.isOneFile ? ` with ${words}` : "";
    return `The pattern was read as ${[...kinds].join(" or ")}, and tried on ${
      counted(this.#searchedFiles, "file")
    }${holding}. ` +
      `$A is exactly one node and $$$A any number; modifiers, types and quotes count.${this.#nameAdvice}${left}`;
  }

  /**
   * The first piece of a match that neither the pattern nor a metavariable stands for. ast-grep passes over
   * comments, some keywords such as `async`, and whatever follows the pattern's end, such as an `else`.
   */
  uncovered(source: Source, match: Match): string | undefined {
    const tokensOf = (text: string): string[] => text.match(/\w+|\/[/*]|[^\s\w;,]/g) ?? [];
    const filled = this.#pattern.replace(METAVARIABLE, (name) => {
      const capture = match.captures[name.replace(/^\$+/, "")];
      return capture ? ` ${source.slice(capture)} ` : " ";
    });
    const expected = Map.groupBy(tokensOf(filled), (token) => token);
    return tokensOf(source.slice(match)).find((token) => !expected.get(token)?.pop());
  }

  /** Drops what two readings both found, and the semicolon or line end that only a reading's place has added. */
  #tidied(source: Source, matches: Match[]): Match[] {
    for (const match of matches) {
      const last = source.text[match.end - 1];
      const isCaptured = Object.values(match.captures).some((capture) => capture!.end === match.end);
      if (/[;\n]/.test(last) && !this.#pattern.endsWith(last) && !isCaptured) match.end--;
    }
    return matches.filter(({ start, end }, index) =>
      start !== matches[index - 1]?.start || end !== matches[index - 1].end
    );
  }

  get #nameAdvice(): string {
    const literal = this.spec.pattern.match(/\$+\w*[a-z]\w*|\w+\$[A-Z]\w*/)?.[0];
    return literal ? ` ${literal} was taken literally: a metavariable is a whole name in capitals.` : "";
  }

  async #parse(grammar: Grammar): Promise<void> {
    if (!this.#parsed.has(grammar)) {
      this.#parsed.set(grammar, await parsePattern(this.#pattern, grammar, this.ctx.signal));
    }
  }
}
