import { requireFile, stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { formatBytes } from "#base/text/strings.ts";
import { endsLinesWithCr, firstInvalidOffset, formOf, requireText, UTF8, withLf } from "../text/mod.ts";
import { grammarOfBlocks, scriptBlocks, scriptOnly } from "./components.ts";
import type { Fault } from "./faults.ts";
import {
  astGrepChooses,
  type Grammar,
  grammarOf,
  isComponent,
  isMarkdown,
  LANGUAGE_LIST,
} from "./languages.ts";

const MAX_SOURCE_BYTES = 8 * 1024 * 1024;

/** ast-grep prints a match's whole line with each match, so the cost of a long line grows with its square. */
const MAX_MINIFIED_CHARS = 128 * 1024;

/** Offsets into a source's text. */
export interface Span {
  start: number;
  end: number;
}

/** A source file's text as callers see it: without a BOM, and with LF alone at the end of each line. */
export class Source {
  readonly text: string;
  /** Present when ast-grep can read this very text from `path` by itself. */
  onDisk?: { hasBom: boolean };
  /** Whether some bytes were not valid in the encoding, and stand as U+FFFD. */
  isLossy = false;
  /** Set when the source has been parsed and has a syntax error. */
  fault?: Fault;
  #forParser?: Source;
  #lineStarts?: number[];
  #hasSurrogates?: boolean;

  constructor(readonly path: string, readonly grammar: Grammar, raw: string) {
    this.text = endsLinesWithCr(raw) ? raw.replaceAll("\r", "\n") : withLf(raw);
  }

  /** What the parser is given. In a component that is only the script blocks, at their own offsets. */
  get forParser(): Source {
    return this.#forParser ??= isComponent(this.path)
      ? new Source("", this.grammar, scriptOnly(this.text))
      : this;
  }

  get lineStarts(): number[] {
    if (this.#lineStarts) return this.#lineStarts;
    const starts = [0];
    for (let at = this.text.indexOf("\n"); at >= 0; at = this.text.indexOf("\n", at + 1)) starts.push(at + 1);
    return this.#lineStarts = starts;
  }

  /** Whether its lines are far longer than any that people write. */
  get isMinified(): boolean {
    const isLong = this.text.length > 10_000 && this.text.length / this.lineStarts.length > 500;
    return isLong && this.grammar !== "markdown" && !isComponent(this.path);
  }

  /** The offset of a position whose line and column count from 0, the column in characters. */
  offsetAt(line: number, column: number): number {
    const { text, lineStarts } = this;
    const start = lineStarts[line] ?? text.length;
    const end = (lineStarts[line + 1] ?? text.length + 1) - 1;
    this.#hasSurrogates ??= /[\ud800-\udbff]/.test(text);
    if (!this.#hasSurrogates) return Math.min(start + column, end);
    let offset = start;
    for (let left = column; left > 0 && offset < end; left--) {
      offset += text.codePointAt(offset)! > 0xffff ? 2 : 1;
    }
    return offset;
  }

  /** Counts from 1. */
  lineAt(offset: number): number {
    const starts = this.lineStarts;
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (starts[middle] <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  startOfLine(offset: number): number {
    return this.lineStarts[this.lineAt(offset) - 1];
  }

  /** Where the line's LF is, or the end of the text. */
  endOfLine(offset: number): number {
    const at = this.text.indexOf("\n", offset);
    return at < 0 ? this.text.length : at;
  }

  /** The line's leading blanks. */
  indentAt(offset: number): string {
    const blanks = /[ \t]*/y;
    blanks.lastIndex = this.startOfLine(offset);
    return blanks.exec(this.text)![0];
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }
}

/** Refuses a file that cannot be parsed, by its name and size. Returns its grammar. */
export function requireSourceFile(path: string, shown: string, grammar = grammarOf(path)): Grammar {
  if (isMarkdown(path)) grammar ??= "markdown";
  const { size } = requireFile(stat(path), shown);
  if (!grammar) {
    const next =
      `The code tools know ${LANGUAGE_LIST}, and Markdown headings. For other files use the fs tools.`;
    throw new ToolError("unsupported", `${shown} does not have the ending of a known language.`, next);
  }
  if (size <= MAX_SOURCE_BYTES) return grammar;
  throw new ToolError(
    "too_large",
    `${shown} is over ${formatBytes(MAX_SOURCE_BYTES)}, the limit for parsing.`,
  );
}

export interface ReadOptions {
  encoding?: string;
  /** By default the one that the file's ending stands for. */
  grammar?: Grammar;
}

/** Reads a file whose path has passed the policy. `shown` names it in errors. */
export async function readSource(path: string, shown: string, options: ReadOptions = {}): Promise<Source> {
  const grammar = requireSourceFile(path, shown, options.grammar);
  return await decodeSource(path, shown, Deno.readFileSync(path), { ...options, grammar });
}

/** As `readSource`, given the bytes that the file holds. */
export async function decodeSource(
  path: string,
  shown: string,
  bytes: Uint8Array,
  { encoding = "utf-8", grammar }: ReadOptions & { grammar: Grammar },
): Promise<Source> {
  const form = await formOf(bytes, encoding);
  requireText(bytes, form, shown);
  const body = bytes.subarray(form.bom.length);
  const raw = form.encoding.decode(body);
  const source = sourceOf(path, shown, grammar, raw);
  source.isLossy = raw.includes("\ufffd") && firstInvalidOffset(body, raw, form.encoding) >= 0;
  const isPlain = form.encoding === UTF8 && !source.isLossy && !endsLinesWithCr(raw);
  if (isPlain && astGrepChooses(grammar, path)) source.onDisk = { hasBom: form.bom.length > 0 };
  return source;
}

/** A file's decoded text as a source. Refuses one that cannot be parsed. */
export function sourceOf(path: string, shown: string, grammar: Grammar, raw: string): Source {
  const actual = isComponent(path) ? grammarOfBlocks(scriptBlocks(raw)) : grammar;
  if (!actual) {
    throw new ToolError("unsupported", `${shown} has a script block that is not TypeScript or JavaScript.`);
  }
  const source = new Source(path, actual, raw);
  if (raw.length <= MAX_MINIFIED_CHARS || !source.isMinified) return source;
  const cause = `${shown} is minified and over ${
    formatBytes(MAX_MINIFIED_CHARS)
  }, the limit for such a file.`;
  throw new ToolError("too_large", cause, "Work on its source, or format it first.");
}
