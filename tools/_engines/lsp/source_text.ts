// Converts between the protocol's URIs and positions and our paths, lines and columns.
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Position } from "vscode-languageserver-protocol";
import { requireFile, stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { realLocation } from "#base/files/location.ts";
import { countChars, formatBytes, shorten, sliceWhole, takeChars } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { encodingFor, formOf, UTF8 } from "../text/mod.ts";

export const MAX_SOURCE_BYTES = 16 * 1024 * 1024;
const MAX_EXCERPT_CHARS = 120;

export function isTooLargeToOpen(path: string): boolean {
  return (stat(path)?.size ?? 0) > MAX_SOURCE_BYTES;
}

export function uriOf(path: string): string {
  return pathToFileURL(path).href;
}

/** The real path, or undefined for what is no file, such as a class in a jar. */
export function pathOfUri(uri: string): string | undefined {
  return uri.startsWith("file:") ? realLocation(fileURLToPath(uri)) : undefined;
}

/** A place as replies give it. Lines and columns count from 1, and an emoji is one column. */
export interface SourcePlace {
  path: string;
  line: number;
  column: number;
  /** The line, or the part of a long one around the column. */
  text: string;
}

/** A source file that was changed, created or deleted. */
export interface ChangedSource {
  path: string;
  /** Absent if it did not exist. */
  before?: SourceText;
}

function lineStarts(text: string, ending: RegExp): number[] {
  return [0, ...text.matchAll(ending).map((match) => match.index + match[0].length)];
}

/** The index of the last start that is not after the offset. */
function lineAt(starts: number[], offset: number): number {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (starts[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A file's text without its BOM. The protocol also ends a line at a lone CR; our tools do not. */
export class SourceText {
  #protocolStarts: number[] | undefined;
  #ownStarts: number[] | undefined;

  /** `isPlainUtf8` is false if it has a BOM or is in another encoding. */
  constructor(readonly path: string, readonly text: string, private readonly isPlainUtf8 = true) {}

  static async read(real: string, ctx: Context): Promise<SourceText> {
    const { view } = ctx;
    if (requireFile(stat(real), view.path(real)).size > MAX_SOURCE_BYTES) {
      const cause = `${view.path(real)} is over ${
        formatBytes(MAX_SOURCE_BYTES)
      }, the limit for a language server.`;
      throw new ToolError("too_large", cause);
    }
    return await SourceText.decode(real, Deno.readFileSync(real), ctx);
  }

  static async decode(real: string, bytes: Uint8Array, ctx: Context): Promise<SourceText> {
    const { encoding, bom } = await formOf(bytes, encodingFor(real, ctx));
    const text = encoding.decode(bytes.subarray(bom.length));
    return new SourceText(real, text, encoding === UTF8 && bom.length === 0 && !text.includes("\ufffd"));
  }

  /** What a server is sent. TypeScript would start a line at U+2028, so that becomes a space. */
  get forServer(): string {
    return this.text.replace(/[\u2028\u2029]/g, " ");
  }

  /** Whether a server that reads the file by itself may count positions differently. */
  get mayBeMiscounted(): boolean {
    return !this.isPlainUtf8 || /[\u2028\u2029]/.test(this.text);
  }

  /** As the protocol asks, a position beyond its line's end means that end. */
  offsetOf({ line, character }: Position): number {
    const starts = this.#protocolStarts ??= lineStarts(this.text, /\r\n?|\n/g);
    if (line >= starts.length) return this.text.length;
    const next = starts[line + 1];
    const end = next === undefined
      ? this.text.length
      : next - (this.text.startsWith("\r\n", next - 2) ? 2 : 1);
    return Math.min(starts[line] + character, Math.max(starts[line], end));
  }

  positionOf(offset: number): Position {
    const starts = this.#protocolStarts ??= lineStarts(this.text, /\r\n?|\n/g);
    const line = lineAt(starts, offset);
    return { line, character: offset - starts[line] };
  }

  /** A line by its number from 1, without its ending. */
  line(number: number): { start: number; text: string } | undefined {
    const starts = this.#ownStarts ??= lineStarts(this.text, /\n/g);
    const start = starts[number - 1];
    if (start === undefined) return undefined;
    return { start, text: this.text.slice(start, starts[number]).replace(/\r?\n$/, "") };
  }

  placeOf(offset: number): SourcePlace {
    const line = lineAt(this.#ownStarts ??= lineStarts(this.text, /\n/g), offset) + 1;
    const { start, text } = this.line(line)!;
    const before = text.slice(0, offset - start);
    const isFarIn = before.trimStart().length > MAX_EXCERPT_CHARS - 40;
    const shown = isFarIn ? `...${sliceWhole(text, before.length - 40)}` : text;
    const excerpt = shorten(takeChars(shown.trim(), MAX_EXCERPT_CHARS + 1), MAX_EXCERPT_CHARS);
    return { path: this.path, line, column: countChars(before) + 1, text: excerpt };
  }
}
