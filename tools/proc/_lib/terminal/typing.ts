// Text for a terminal must arrive as it was given. A line editor takes a tab for completion, and the system
// cuts a long line, so such text is pasted where the program allows that, and refused where it does not.
// deno-lint-ignore-file no-control-regex
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { IS_MACOS } from "#base/system/platform.ts";
import { byteLength } from "#base/text/strings.ts";
import type { Background } from "../background.ts";
import type { Screen } from "./screen.ts";

const MAX_LINE_BYTES = IS_MACOS ? 1023 : 4095;
const PASTE = { start: "\x1b[200~", end: "\x1b[201~" };
/** Text with one of these is meant as keystrokes. */
const CONTROL_KEY = /[\x00-\x08\x0b-\x1f\x7f]/;

/** What to send for the text, in pieces between which the program gets a moment. Throws if it would be garbled. */
export function typing(given: string, process: Background, screen: Screen): string[] {
  const text = given.replace(/\r\n?/g, "\n");
  const readsLines = process.child.terminalModes?.readsLines;
  const sizes = text.split("\n").map((line, at) =>
    byteLength(line) + (at === 0 ? process.openLineBytes ?? 0 : 0)
  );
  const hasLongLine = sizes.some((size) => size > MAX_LINE_BYTES);
  // A tab in a line that is not yet entered is a request for completion.
  const hasLiteralTab = text.slice(0, text.lastIndexOf("\n") + 1).includes("\t");
  const instead = advice`Put it in a file, or start the program without ${{ args: { tty: true } }}.`;
  if (readsLines && hasLongLine) {
    const cause = `The terminal would cut a line at ${MAX_LINE_BYTES} bytes, so nothing was sent.`;
    throw new ToolError("too_large", cause, instead);
  }
  process.openLineBytes = readsLines ? sizes.at(-1) : 0;
  // Enter sends CR. The terminal makes that LF for a program that reads lines.
  const typed = text.replaceAll("\n", "\r");
  if (readsLines || screen.isFullScreen || CONTROL_KEY.test(text)) return [typed];
  if (screen.takesPastes && (hasLiteralTab || hasLongLine)) {
    const pasted = typed.replace(/\r$/, "");
    return [PASTE.start + pasted + PASTE.end, typed.slice(pasted.length)];
  }
  if (hasLiteralTab && readsLines === false) {
    throw new ToolError(
      "unsupported",
      `${process.id} takes no pasted text, and would read each tab as a key press, so nothing was sent.`,
      advice`${instead} To press the key, pass ${{ args: { keys: ["Tab"] } }}.`,
    );
  }
  return [typed];
}
