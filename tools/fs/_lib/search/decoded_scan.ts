import { stat } from "#base/files/entries.ts";
import { toToolError } from "#base/errors.ts";
import { countChars, formatBytes } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import { MAX_EDITED_FILE } from "../../../_engines/transaction/mod.ts";
import { candidateFiles, type Query, type Selection } from "../../../_engines/search/mod.ts";
import {
  endsLinesWithCr,
  firstInvalidOffset,
  formOf,
  isBinary,
  Lines,
  withLf,
} from "../../../_engines/text/mod.ts";
import type { FileHits, HitLine, LineSpan, Scan, ScanOptions, Skipped } from "./hits.ts";

const LINES_PER_JOB = 20_000;

/** Searches in this process, for what ripgrep cannot do as a replace would: span lines, or read some encodings. */
export class DecodedScan implements Scan {
  scanned = 0;
  stoppedAtMaxFiles = false;
  readonly skipped: Skipped[] = [];

  constructor(
    private readonly selection: Selection,
    private readonly query: Query,
    private readonly options: ScanOptions,
  ) {}

  async *files(): AsyncGenerator<FileHits> {
    const { selection, options: { maxFiles, signal } } = this;
    const all = await selection.files();
    const candidates = new Set(await candidateFiles(selection, this.query, this.options.encoding));
    this.stoppedAtMaxFiles = all.length > maxFiles;
    const pacer = new Pacer(signal);
    for (const relative of all.slice(0, maxFiles)) {
      if (pacer.isOver) await pacer.pass();
      this.scanned++;
      const bytes = candidates.has(relative) && this.#read(relative);
      const hits = bytes && await this.#hitsIn(bytes, relative);
      if (hits) yield hits;
    }
  }

  #read(relative: string): Uint8Array | undefined {
    const path = this.selection.absolute(relative);
    try {
      const size = stat(path)?.size ?? 0;
      if (size <= Math.min(this.options.maxFileBytes, MAX_EDITED_FILE)) return Deno.readFileSync(path);
      const limit = size > this.options.maxFileBytes ? "max_file_bytes" : formatBytes(MAX_EDITED_FILE);
      this.skipped.push({ relative, reason: `larger than ${limit}` });
    } catch (error) {
      this.skipped.push({ relative, reason: toToolError(error).message });
    }
  }

  async #hitsIn(bytes: Uint8Array, relative: string): Promise<FileHits | undefined> {
    const form = await formOf(bytes, this.selection.encodingOf(relative, this.options.encoding));
    if (isBinary(bytes, form)) return undefined;
    const body = bytes.subarray(form.bom.length);
    const raw = form.encoding.decode(body);
    const lines = new Lines(withLf(raw));
    const isMultiline = this.query.options.multiline;
    const spansByLine = await (isMultiline ? this.#spansAcross(lines) : this.#spansWithin(lines));
    if (spansByLine.size === 0) return undefined;
    const isInvalid = raw.includes("\ufffd") && firstInvalidOffset(body, raw, form.encoding) >= 0;
    return {
      relative,
      count: isMultiline ? [...spansByLine.values()].flat().length : spansByLine.size,
      lines: () => this.#withContext(lines, spansByLine, isInvalid),
    };
  }

  async #spansWithin(lines: Lines): Promise<Map<number, LineSpan[]>> {
    const { maxHits, signal } = this.options;
    const spansByLine = new Map<number, LineSpan[]>();
    const pacer = new Pacer(signal);
    for (let from = 0; from < lines.length && spansByLine.size < maxHits; from += LINES_PER_JOB) {
      if (pacer.isOver) await pacer.pass();
      const found = await this.query.spansIn(lines.slice(from, from + LINES_PER_JOB), maxHits, signal);
      found.forEach((spans, offset) => spans.length > 0 && spansByLine.set(from + offset, spans));
    }
    return spansByLine;
  }

  /** By the index of the line in which they start. */
  async #spansAcross(lines: Lines): Promise<Map<number, LineSpan[]>> {
    const { text } = lines;
    const [spans] = await this.query.spansIn([text], this.options.maxHits, this.options.signal);
    const spansByLine = new Map<number, LineSpan[]>();
    const lineOf = (offset: number, index: number): number => {
      while (index + 1 < lines.length && lines.startOf(index + 1) <= offset) index++;
      return index;
    };
    let first = 0;
    for (const { start, end, query } of spans) {
      // No line follows the final newline.
      if (start === text.length && (text === "" || text.endsWith("\n"))) break;
      first = lineOf(start, first);
      const [last, lineStart] = [lineOf(end - 1, first), lines.startOf(first)];
      const lineEnd = lineStart + lines.at(first)!.length;
      const span: LineSpan = { start: start - lineStart, end: Math.min(end, lineEnd) - lineStart, query };
      if (end > lineEnd) {
        const endColumn = countChars(text.slice(lines.startOf(last), end)) + 1;
        span.whole = { text: text.slice(start, end), endLine: last + 1, endColumn };
      }
      if (!spansByLine.get(first)?.push(span)) spansByLine.set(first, [span]);
    }
    return spansByLine;
  }

  #withContext(lines: Lines, spansByLine: Map<number, LineSpan[]>, isInvalid: boolean): HitLine[] {
    const { before, after } = this.options;
    const shown = new Map<number, HitLine>();
    let next = 0;
    for (const [first, spans] of spansByLine) {
      const last = spans.reduce((most, { whole }) => Math.max(most, (whole?.endLine ?? 0) - 1), first);
      for (next = Math.max(next, first - before); next <= last + after && next < lines.length; next++) {
        const text = lines.at(next)!;
        shown.set(next, {
          number: next + 1,
          text,
          ranges: [],
          spans: spansByLine.get(next) ?? [],
          holdsCrEndings: lines.length === 1 && endsLinesWithCr(lines.text),
          holdsInvalidBytes: isInvalid && text.includes("\ufffd"),
        });
      }
      for (let index = first + 1; index <= last; index++) shown.get(index)!.continuesMatch = true;
    }
    return [...shown.values()];
  }
}
