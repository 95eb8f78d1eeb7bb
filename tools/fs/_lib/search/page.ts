import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { countChars, shorten, sliceWhole, takeChars } from "#base/text/strings.ts";
import type { Page } from "../../../page.ts";
import type { Context, View } from "../../../tool.ts";
import { CR_ENDINGS, NAME_THE_ENCODING } from "../../../_engines/text/mod.ts";
import type { FileHits, HitLine, LineSpan } from "./hits.ts";
import type { Query, Span } from "../../../_engines/search/mod.ts";

export interface Match {
  path: string;
  relative: string;
  line: number;
  column: number;
  /** Present for a match that takes in a line break. `end_column` is then in that line. */
  end_line?: number;
  end_column: number;
  query: string;
  match: string;
  preview?: string;
}

export interface PageLimits {
  offset: number;
  matches: number;
  matchesPerFile: number;
  before: number;
  after: number;
  excerptChars: number;
  matchChars: number;
  previews: boolean;
}

/** One reply's worth of results. */
export interface Results {
  /** Lines of text that have not been streamed. */
  text: string[];
  count: number;
  fileCount: number;
  filesCut: number;
  /** There is a further result that did not fit. */
  isFull: boolean;
  nextOffset: number;
  add(hits: FileHits, path: string): void | Promise<void>;
}

type SpannedLine = HitLine & { spans: LineSpan[] };

/** In JSON each match repeats its line, so a minified file of 1 MB can come to gigabytes. */
const MAX_PREVIEW_CHARS = 250_000_000;

/** Gathers one reply's worth of matches, as records for JSON or as lines of text. */
export class MatchPage implements Results {
  readonly matches: Match[] = [];
  readonly text: string[] = [];
  count = 0;
  fileCount = 0;
  filesCut = 0;
  isFull = false;
  #passed = 0;
  readonly #page: Page;
  #previewChars = 0;
  #lastColumn: { line: HitLine; offset: number; column: number } | undefined;
  #file = { relative: "", path: "", taken: 0, lastShown: 0, isListed: false };

  constructor(
    private readonly query: Query,
    private readonly limits: PageLimits,
    private readonly ctx: Context,
  ) {
    this.#page = ctx.page();
  }

  get nextOffset(): number {
    return this.limits.offset + this.count;
  }

  async add(hits: FileHits, path: string): Promise<void> {
    if (path !== this.#file.path) {
      this.#file = { relative: hits.relative, path, taken: 0, lastShown: 0, isListed: false };
    }
    const lines = await this.#withSpans(hits.lines());
    if (lines[0]?.number === 1 && lines[0].holdsCrEndings) {
      this.ctx.warn(`${this.ctx.view.path(this.#file.path)} ${CR_ENDINGS}`);
    }
    if (lines.some((line) => line.holdsInvalidBytes)) {
      const cure = this.ctx.view.advice(NAME_THE_ENCODING);
      this.ctx.warn(`Some lines are not valid UTF-8; invalid bytes are shown as \ufffd. ${cure}`);
    }
    for (const [index, line] of lines.entries()) {
      for (const span of line.spans) {
        if (this.#file.taken++ === this.limits.matchesPerFile) return this.#cutFile();
        if (this.#passed++ < this.limits.offset) continue;
        this.isFull = this.count === this.limits.matches || !this.#take(lines, index, span);
        if (this.isFull) return;
      }
    }
  }

  async #withSpans(lines: HitLine[]): Promise<SpannedLine[]> {
    const { texts } = this.query;
    if (lines[0]?.spans) return lines as SpannedLine[];
    if (texts.length === 1) {
      return lines.map((line) => ({
        ...line,
        spans: line.ranges.map(([start, end]) => ({ start, end, query: texts[0] })),
      }));
    }
    const hits = lines.filter((line) => line.ranges.length > 0);
    const spans = (await this.query.spansIn(
      hits.map((line) => line.text),
      this.limits.matchesPerFile + 1,
      this.ctx.signal,
    )).values();
    return lines.map((line) => ({ ...line, spans: line.ranges.length > 0 ? spans.next().value! : [] }));
  }

  #cutFile(): void {
    if (!this.#file.isListed) return;
    this.filesCut++;
    this.text.push("(more in this file)");
    this.#page.reserve(this.text.at(-1));
  }

  /** False if the match does not fit the budget. The first one always does. */
  #take(lines: SpannedLine[], index: number, span: LineSpan): boolean {
    const { before, after } = this.limits;
    const { number } = lines[index];
    const lastNumber = (span.whole?.endLine ?? number) + after;
    const around = lines.slice(Math.max(0, index - before), index + lastNumber - number + 1).filter((line) =>
      line.number >= number - before && line.number <= lastNumber
    );
    const record = this.ctx.settings.format === "json" ? this.#record(lines[index], around, span) : undefined;
    const added = record ? [] : this.#newTextLines(around);
    if (this.#page.isBounded && !this.#page.add(record ?? added.join("\n"))) return false;
    if (record) this.matches.push(record);
    this.text.push(...added);
    if (!this.#file.isListed) this.fileCount++;
    Object.assign(this.#file, {
      isListed: true,
      lastShown: Math.max(this.#file.lastShown, around.at(-1)!.number),
    });
    this.count++;
    return true;
  }

  #newTextLines(around: SpannedLine[]): string[] {
    const { view } = this.ctx;
    const { path, isListed, lastShown } = this.#file;
    const fresh = around.filter((line) => line.number > lastShown);
    const hasGap = fresh[0]?.number > lastShown + 1 && this.limits.before + this.limits.after > 0;
    const heading = !isListed ? [view.paint("path", view.path(path))] : hasGap ? ["--"] : [];
    const body = (line: SpannedLine): string =>
      this.limits.previews ? excerptOf(line.text, line.spans, this.limits.excerptChars, view) : "";
    return [
      ...heading,
      ...fresh.map((line) =>
        `${view.paint("number", String(line.number))}${line.spans.length || line.continuesMatch ? ":" : "-"}${
          body(line)
        }`
      ),
    ];
  }

  #record(line: SpannedLine, around: SpannedLine[], span: LineSpan): Match {
    const { excerptChars, matchChars, previews } = this.limits;
    const match = span.whole?.text ?? line.text.slice(span.start, span.end);
    const column = this.#columnOf(line, span.start);
    const preview = around.map((each) => excerptOf(each.text, each === line ? [span] : [], excerptChars))
      .join("\n");
    if (previews && (this.#previewChars += preview.length) > MAX_PREVIEW_CHARS) {
      const next = advice`Pass ${{ args: { max_excerpt_chars: 200 } }}, or narrow the search.`;
      throw new ToolError("too_large", "The matches' lines come to over 250 million characters.", next);
    }
    const { path, relative } = this.#file;
    return {
      path,
      relative,
      line: line.number,
      column,
      ...span.whole && { end_line: span.whole.endLine },
      end_column: span.whole?.endColumn ?? column + countChars(match),
      query: span.query,
      match: shorten(match, matchChars),
      ...(previews && { preview }),
    };
  }

  /** Counts on from the match before, as a minified file may have thousands in one line. */
  #columnOf(line: HitLine, offset: number): number {
    const last = this.#lastColumn?.line === line ? this.#lastColumn : { offset: 0, column: 1 };
    const column = last.column + countChars(line.text.slice(last.offset, offset));
    this.#lastColumn = { line, offset, column };
    return column;
  }
}

/** At most `chars` characters of a line, around its first match, with "..." where it is cut. */
function excerptOf(text: string, spans: Span[], chars: number, view?: View): string {
  let [from, to] = [0, text.length];
  if (takeChars(text, chars).length < text.length) {
    const room = Math.max(0, chars - 3);
    const { start = 0, end = 0 } = spans[0] ?? {};
    from = end <= room ? 0 : Math.max(0, start - Math.max(0, Math.floor((room - 3 - (end - start)) / 2)));
    from = text.length - sliceWhole(text, from).length;
    to = from + takeChars(text.slice(from), from > 0 ? Math.max(0, room - 3) : room).length;
  }
  let painted = "";
  let done = from;
  for (const { start, end } of view ? spans : []) {
    if (start < done || start >= to || end === start) continue;
    painted += text.slice(done, start) + view!.paint("match", text.slice(start, done = Math.min(end, to)));
  }
  return (from > 0 ? "..." : "") + painted + text.slice(done, to) + (to < text.length ? "..." : "");
}
