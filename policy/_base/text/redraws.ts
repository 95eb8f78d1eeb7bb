// Text that a program wrote for a terminal: its colour codes, and the progress bars that redraw a line.
// deno-lint-ignore-file no-control-regex
import stripAnsi from "strip-ansi";
import { sliceWhole } from "./strings.ts";

const TO_FIRST_COLUMN = /\x1b\[[01]?G/g;

/** Without colour codes, and with LF for CRLF. A lone CR stays, and marks a redraw. */
export function withoutCodes(raw: string): string {
  const text = stripAnsi(raw.includes("\x1b") ? raw.replace(TO_FIRST_COLUMN, "\r") : raw);
  return text.includes("\r") ? text.replace(/\r+\n?/g, (run) => run.endsWith("\n") ? "\n" : run) : text;
}

/** Whether the text goes back over itself, with a CR or a backspace. */
export function isRedrawn(text: string): boolean {
  return text.includes("\r") || text.includes("\b");
}

/** What a line shows in the end, where in the line that starts, and how many states it has replaced. */
export function lastState(line: string): { text: string; at: number; redraws: number } {
  if (!isRedrawn(line)) return { text: line, at: 0, redraws: 0 };
  const states = [...line.matchAll(/[^\r]+/g)].filter(([state]) => /[^\s\b]/.test(state));
  const last = states.at(-1);
  if (!last) return { text: line.replace(/[\r\b]/g, ""), at: 0, redraws: 0 };
  const steps = last[0].split(/([\b]+)/).filter(Boolean);
  // Backspaces with nothing written after them leave the text on show.
  if (steps.at(-1)![0] === "\b") steps.pop();
  const text = steps.reduce(
    (shown, step) =>
      step[0] === "\b" ? sliceWhole(shown, 0, Math.max(0, shown.length - step.length)) : shown + step,
    "",
  );
  return {
    text,
    at: last.index,
    redraws: states.length - 1 + steps.filter((step) => step[0] === "\b").length,
  };
}
