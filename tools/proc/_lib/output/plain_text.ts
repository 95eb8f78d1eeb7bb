// Turns what a program prints for a terminal into text for a reader.
// deno-lint-ignore-file no-control-regex
import { isRedrawn, lastState, withoutCodes } from "#base/text/redraws.ts";
import type { Settings } from "../../../../policy/settings.ts";
import type { View } from "../../../tool.ts";

/** The start of a colour code, or a CR whose LF may be in the next chunk. */
const UNFINISHED = /\r*(?:\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?|[ -/]*))?$/;
const MAX_UNFINISHED = 512;
/** No progress bar is this wide, so such a line need not wait for a redraw. */
const MAX_HELD_LINE = 8192;

/** Decodes one stream, without colour codes and with LF for CRLF. A lone CR stays, and marks a redraw. */
export class PlainText {
  readonly #decoder = new TextDecoder();
  #held = "";

  next(chunk: Uint8Array): string {
    const text = this.#held + this.#decoder.decode(chunk, { stream: true });
    const end = text.slice(-MAX_UNFINISHED);
    this.#held = /[\r\x1b]/.test(end) ? end.match(UNFINISHED)![0] : "";
    return withoutCodes(text.slice(0, text.length - this.#held.length));
  }

  end(): string {
    return withoutCodes(this.#held + this.#decoder.decode()).replace(/\r$/, "\n");
  }
}

/** Gives each state that followed a CR a line of its own. */
export function everyState(text: string): string {
  return text.replaceAll("\r", "\n");
}

/** Whether a model reads the reply. A script gets every state that fits, as a CR may separate its data. */
export function isForModel({ entrance, format }: Settings): boolean {
  return entrance === "mcp" && format === "text";
}

/** Keeps only the last state of each line of a stream. */
export class LastStates {
  redraws = 0;
  #line = "";

  /** The lines that this text completes. */
  next(added: string): string {
    const text = this.#line + added;
    const end = text.lastIndexOf("\n") + 1;
    const lines = text.slice(0, end);
    this.#line = text.slice(end);
    const redrawn = this.#line.lastIndexOf("\r");
    if (redrawn > 0) this.#line = this.#lastOf(this.#line.slice(0, redrawn)) + this.#line.slice(redrawn);
    const done = isRedrawn(lines) ? lines.split("\n").map((line) => this.#lastOf(line)).join("\n") : lines;
    return this.#line.length > MAX_HELD_LINE ? done + this.end() : done;
  }

  /** The line that is still open. */
  end(): string {
    const last = this.#lastOf(this.#line);
    this.#line = "";
    return last;
  }

  #lastOf(line: string): string {
    const { text, redraws } = lastState(line);
    this.redraws += redraws;
    return text;
  }
}

/** Says so if the output holds more undecodable bytes than a character that was cut off at its end. */
export function encodingAdvice(output: string, view: View): string | false {
  const example = view.args({ encoding: "gbk" });
  return /\ufffd./s.test(output) &&
    `Some output could not be decoded. If it is text, run it with its encoding, such as ${example}.`;
}
