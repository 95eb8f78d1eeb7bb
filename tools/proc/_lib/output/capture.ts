import { byteLength, countChars, replySize, sliceWhole, takeBytes, takeChars } from "#base/text/strings.ts";
import { everyState, LastStates } from "./plain_text.ts";

type Format = "text" | "json";

/** The start and the end of a stream, in bounded memory. A line that was redrawn counts in its last state. */
export class Capture {
  readonly #lines = new LastStates();
  #head = "";
  #tail = "";
  #dropped = 0;
  #whole: string | undefined = "";

  /** Each end keeps at least `endLength` UTF-16 units. */
  constructor(private readonly endLength: number) {}

  /** The stream with every state of its lines, unless it is longer than both ends together. */
  get whole(): Output | undefined {
    return this.#whole === undefined ? undefined : new Output(everyState(this.#whole));
  }

  get redraws(): number {
    return this.#lines.redraws;
  }

  add(text: string): void {
    if (this.#whole !== undefined) {
      this.#whole = this.#whole.length + text.length <= this.endLength * 2 ? this.#whole + text : undefined;
    }
    this.#keep(this.#lines.next(text));
  }

  finish(): Output {
    this.#keep(this.#lines.end());
    return this.#dropped === 0
      ? new Output(this.#head + this.#tail)
      : new Output(this.#head, this.#tail, this.#dropped);
  }

  #keep(text: string): void {
    if (this.#head.length < this.endLength) this.#head += text;
    else this.#tail += text;
    if (this.#tail.length < this.endLength * 2) return;
    const spent = sliceWhole(this.#tail, 0, this.#tail.length - this.endLength);
    this.#dropped += byteLength(spent);
    this.#tail = this.#tail.slice(spent.length);
  }
}

const MARKER_ROOM = 50;

/** A stream's text, from which `dropped` bytes between `head` and `tail` are already gone. */
export class Output {
  constructor(readonly head: string, readonly tail = "", readonly dropped = 0) {}

  /** What it costs in a reply when cut to `maxChars` alone. */
  size(format: Format, maxChars: number): number {
    return replySize(this.cut(Infinity, format, maxChars).text, format);
  }

  fits(bytes: number, format: Format, maxChars: number): boolean {
    return this.dropped === 0 && replySize(this.head, format) <= bytes && countChars(this.head) <= maxChars;
  }

  /** At most `bytes` of a reply and `maxChars` characters, the marker for the missing middle included. */
  cut(bytes: number, format: Format, maxChars: number): { text: string; dropped: number } {
    const { head, tail, dropped } = this;
    if (this.fits(bytes, format, maxChars)) return { text: head, dropped };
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
