import stripAnsi from "strip-ansi";
import {
  byteLength,
  countChars,
  replySize,
  sliceWhole,
  takeBytes,
  takeChars,
} from "../../../policy/_base/text.ts";
import type { View } from "../../tool.ts";

type Format = "text" | "json";

/** Output as replies give it: no colour codes, and LF for every line ending. */
export function plainOutput(text: string): string {
  const plain = stripAnsi(text);
  return plain.includes("\r") ? plain.replace(/\r{1,2}\n|\r/g, "\n") : plain;
}

/** Says so if the output holds more undecodable bytes than a character that was cut off at its end. */
export function encodingAdvice(output: string, view: View): string | false {
  const example = view.args({ encoding: "gbk" });
  return /\ufffd./s.test(output) &&
    `Some output could not be decoded. If it is text, run it with its encoding, such as ${example}.`;
}

/** How many bytes at the start belong to a character that began earlier. */
export function continuationBytes(bytes: Uint8Array): number {
  let count = 0;
  while (count < 3 && (bytes[count] & 0xc0) === 0x80) count++;
  return count;
}

/** The start and the end of a stream, in bounded memory. */
export class Capture {
  readonly #head: Uint8Array[] = [];
  readonly #tail: Uint8Array[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  #dropped = 0;

  /** Each end keeps `endBytes`, and less than one chunk more. */
  constructor(private readonly endBytes: number) {}

  add(chunk: Uint8Array): void {
    // A pipe's chunk may be a few bytes of a large buffer, which keeping it would keep too.
    const kept = chunk.length * 2 < chunk.buffer.byteLength ? chunk.slice() : chunk;
    if (this.#headBytes < this.endBytes) {
      this.#head.push(kept);
      this.#headBytes += kept.length;
      return;
    }
    this.#tail.push(kept);
    this.#tailBytes += kept.length;
    if (this.#tailBytes < this.endBytes * 1.25) return;
    let spent = 0;
    while (this.#tailBytes - this.#tail[spent].length >= this.endBytes) {
      this.#tailBytes -= this.#tail[spent].length;
      this.#dropped += this.#tail[spent++].length;
    }
    this.#tail.splice(0, spent);
  }

  finish(): Output {
    if (this.#dropped === 0) return new Output(decode(joined([...this.#head, ...this.#tail])));
    const [head, tail] = [joined(this.#head), joined(this.#tail)];
    // The head's last character may be torn, so it goes with the middle.
    const headEnd = Math.max(0, head.length - 1 - continuationBytes(head.slice(-3).reverse()));
    const tailStart = continuationBytes(tail);
    const dropped = head.length - headEnd + this.#dropped + tailStart;
    return new Output(decode(head.subarray(0, headEnd)), decode(tail.subarray(tailStart)), dropped);
  }
}

function joined(chunks: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((at, chunk) => {
    whole.set(chunk, at);
    return at + chunk.length;
  }, 0);
  return whole;
}

function decode(bytes: Uint8Array): string {
  return plainOutput(new TextDecoder().decode(bytes));
}

const MARKER_ROOM = 50;

/** A stream's text, from which `dropped` bytes between `head` and `tail` are already gone. */
export class Output {
  constructor(readonly head: string, readonly tail = "", readonly dropped = 0) {}

  /** What it costs in a reply when cut to `maxChars` alone. */
  size(format: Format, maxChars: number): number {
    return replySize(this.cut(Infinity, format, maxChars).text, format);
  }

  /** At most `bytes` of a reply and `maxChars` characters, the marker for the missing middle included. */
  cut(bytes: number, format: Format, maxChars: number): { text: string; dropped: number } {
    const { head, tail, dropped } = this;
    if (dropped === 0 && replySize(head, format) <= bytes && countChars(head) <= maxChars) {
      return { text: head, dropped };
    }
    const total = byteLength(head) + byteLength(tail) + dropped;
    if (Math.min(bytes, maxChars) < MARKER_ROOM * 2) {
      const text = takeBytes(takeChars(head, maxChars), bytes, format);
      return { text, dropped: total - byteLength(text) };
    }
    const [halfBytes, halfChars] = [bytes, maxChars].map((room) => Math.floor((room - MARKER_ROOM) / 2));
    const start = wholeLinesFirst(takeBytes(takeChars(head, halfChars), halfBytes, format));
    const end = wholeLinesLast(
      lastPart(dropped ? tail : head.slice(start.length), halfChars, halfBytes, format),
    );
    const missing = total - byteLength(start) - byteLength(end);
    const marker = `${start.endsWith("\n") ? "" : "\n"}[... ${missing} bytes dropped ...]\n`;
    return { text: start + marker + end, dropped: missing };
  }
}

function lastPart(text: string, chars: number, bytes: number, format: Format): string {
  let part = sliceWhole(text, Math.max(0, text.length - Math.min(chars, bytes)));
  for (let size; (size = replySize(part, format)) > bytes;) {
    part = sliceWhole(part, Math.ceil(part.length * (1 - bytes / size)));
  }
  return part;
}

/** Gives up a torn line, unless that is most of the text. */
function wholeLinesFirst(text: string): string {
  const end = text.lastIndexOf("\n") + 1;
  return end > text.length / 2 ? text.slice(0, end) : text;
}

function wholeLinesLast(text: string): string {
  const start = text.indexOf("\n") + 1;
  return start < text.length / 2 ? text.slice(start) : text;
}
