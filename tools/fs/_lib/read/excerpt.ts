import { countChars, replySize, takeBytes, takeChars } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import { countLineEnds, type Encoding, UTF8, withLf } from "../../../_engines/text/mod.ts";
import type { ByteSource } from "./source.ts";

const PIECE = 64 * 1024;

export interface ExcerptLimits {
  /** Characters of the first line to pass over. */
  skip: number;
  lines: number;
  chars: number;
  /** What it may cost in the reply, where each line costs `bytesPerLine` more. */
  bytes: number;
  bytesPerLine: number;
  format: "text" | "json";
}

export interface Excerpt {
  /** Whole lines passed, and characters of the line after them. */
  lines: number;
  column: number;
  chars: number;
  cost: number;
  stoppedBy: "end" | "lines" | "chars" | "bytes";
  hasInvalidBytes: boolean;
}

/** Hands `take` the text from an offset, with LF endings, until a limit or the end. */
export async function readExcerpt(
  source: ByteSource,
  start: number,
  encoding: Encoding,
  limits: ExcerptLimits,
  signal: AbortSignal,
  take: (text: string) => void | Promise<void>,
): Promise<Excerpt> {
  const excerpt: Excerpt = {
    lines: 0,
    column: 0,
    chars: 0,
    cost: 0,
    stoppedBy: "end",
    hasInvalidBytes: false,
  };
  const decode = encoding.decoder();
  const pacer = new Pacer(signal);
  let heldBack = "";
  for (
    let offset = start, isLast = false, skip = limits.skip;
    !isLast && excerpt.stoppedBy === "end";
    offset += PIECE
  ) {
    if (pacer.isOver) await pacer.pass();
    signal.throwIfAborted();
    const bytes = source.slice(offset, PIECE);
    isLast = bytes.length < PIECE;
    let text = heldBack + decode(bytes, isLast);
    // The LF of a CRLF may be in the next piece.
    heldBack = !isLast && text.endsWith("\r") ? "\r" : "";
    text = withLf(text.slice(0, text.length - heldBack.length));
    if (skip > 0) {
      const passed = takeChars(text.split("\n", 1)[0], skip);
      excerpt.column += countChars(passed);
      skip = passed.length < text.length ? 0 : skip - countChars(passed);
      text = text.slice(passed.length);
    }
    const taken = fit(text, excerpt, limits);
    if (taken.includes("\ufffd") && (encoding !== UTF8 || !isUtf8(bytes, offset === start, isLast))) {
      excerpt.hasInvalidBytes = true;
    }
    await take(taken);
  }
  return excerpt;
}

/** The start of the text that is within the limits. It is counted into the excerpt. */
function fit(text: string, excerpt: Excerpt, limits: ExcerptLimits): string {
  if (takesWhole(text, excerpt, limits)) return text;
  const isNarrow = countChars(text) === text.length;
  let end = 0;
  while (end < text.length) {
    if (excerpt.lines >= limits.lines) {
      excerpt.stoppedBy = "lines";
      return text.slice(0, end);
    }
    const whole = text.slice(end, text.indexOf("\n", end) + 1 || text.length);
    const overhead = excerpt.column === 0 || excerpt.cost === 0 ? limits.bytesPerLine : 0;
    let line = takeChars(whole, limits.chars - excerpt.chars);
    if (line.length < whole.length) excerpt.stoppedBy = "chars";
    const cost = limits.bytes === Infinity ? 0 : overhead + replySize(line, limits.format);
    if (excerpt.cost + cost > limits.bytes) {
      excerpt.stoppedBy = "bytes";
      // A line is split only if no reply could hold it whole.
      const canWait = excerpt.lines > 0 && excerpt.column === 0;
      line = canWait ? "" : takeBytes(line, limits.bytes - excerpt.cost - overhead, limits.format);
    }
    const chars = isNarrow ? line.length : countChars(line);
    excerpt.chars += chars;
    excerpt.cost += Math.min(cost, limits.bytes - excerpt.cost);
    if (line.endsWith("\n")) [excerpt.lines, excerpt.column] = [excerpt.lines + 1, 0];
    else excerpt.column += chars;
    end += line.length;
    if (excerpt.stoppedBy !== "end") break;
  }
  return text.slice(0, end);
}

/** Counts the text into the excerpt if it is within every limit, which spares measuring each line. */
function takesWhole(text: string, excerpt: Excerpt, limits: ExcerptLimits): boolean {
  if (excerpt.cost + text.length > limits.bytes || excerpt.chars + text.length > limits.chars) return false;
  const lineEnds = countLineEnds(text);
  if (excerpt.lines + lineEnds >= limits.lines) return false;
  const cost = limits.bytes === Infinity
    ? 0
    : replySize(text, limits.format) + (lineEnds + 1) * limits.bytesPerLine;
  if (excerpt.cost + cost > limits.bytes) return false;
  excerpt.column = (lineEnds > 0 ? 0 : excerpt.column) + countChars(text.slice(text.lastIndexOf("\n") + 1));
  excerpt.lines += lineEnds;
  excerpt.chars += countChars(text);
  excerpt.cost += cost;
  return true;
}

/** A piece may begin and end inside a character. */
function isUtf8(bytes: Uint8Array, isFirst: boolean, isLast: boolean): boolean {
  const start = isFirst ? 0 : [0, 1, 2, 3].find((at) => (bytes[at] & 0xc0) !== 0x80);
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes.subarray(start), { stream: !isLast });
    return true;
  } catch {
    return false;
  }
}
