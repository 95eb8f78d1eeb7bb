import type { Span } from "../../_engines/syntax/mod.ts";

/** Half a character, which no decoded text holds. */
const HIDDEN_BREAK = "\ud800";

/** Hides the line breaks in these spans, so that indenting passes over their lines. Every offset stays. */
export function hideBreaks(text: string, spans: Span[]): string {
  let [result, copied] = ["", 0];
  for (const { start, end } of spans) {
    if (start < copied) continue;
    result += text.slice(copied, start) + text.slice(start, end).replaceAll("\n", HIDDEN_BREAK);
    copied = end;
  }
  return result + text.slice(copied);
}

export function restoreBreaks(text: string): string {
  return text.replace(/\ud800/gu, "\n");
}

export function indentOf(line: string): string {
  return line.match(/^[ \t]*/)![0];
}

/** Moves each line but the first from one margin to another. Empty lines stay empty. */
export function shifted(text: string, from: string, to: string): string {
  if (from === to) return text;
  return text.replace(
    /(?<=\n)[ \t]*(?=[^ \t\n])/g,
    (indent) => indent.startsWith(from) ? to + indent.slice(from.length) : indent,
  );
}

/** One step of indentation in a text: a tab or some spaces. Undefined if no line is indented. */
export function indentStepOf(text: string): string | undefined {
  // A single space only aligns, as in a block comment.
  const indents = text.match(/^(\t|  +(?=[^\s*]))/gm) ?? [];
  const spaces = indents.filter((indent) => indent !== "\t");
  if (spaces.length === 0 || spaces.length * 2 < indents.length) return indents.length > 0 ? "\t" : undefined;
  return spaces.reduce((least, indent) => indent.length < least.length ? indent : least);
}

/**
 * Code for a place whose margin is `margin`, in a file that indents by `step`. It may come flush left, or with
 * any margin, which its first line may lack. The result's first line has none.
 */
export function fitted(code: string, margin: string, step: string | undefined): string {
  const flush = shifted(code, marginOf(code, margin), "").trimStart();
  const own = indentStepOf(flush);
  const converts = own && step && own[0] !== step[0];
  const converted = converts
    ? flush.replace(/(?<=\n)[ \t]+/g, (indent) => indent.replaceAll(own, step))
    : flush;
  return shifted(converted, "", margin);
}

function marginOf(code: string, wanted: string): string {
  const [first, ...rest] = code.split("\n").filter((line) => line.trim() !== "");
  if (indentOf(first) !== "" || rest.length === 0) return indentOf(first);
  const outermost = rest.reduce((best, line) => indentOf(line).length < indentOf(best).length ? line : best);
  const least = indentOf(outermost);
  // These stand at the margin of the first line, so that line must have lost its own.
  const isLevel = /^\s*[)\]}{]/.test(outermost) ||
    /^(@|#|\/[/*]|\[)[^{]*$/.test(first) && !/[:;\\]$/.test(first);
  if (isLevel) return least;
  return least.length > wanted.length + 1 && least.startsWith(wanted) ? wanted : "";
}
