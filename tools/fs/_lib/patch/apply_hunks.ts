import { Locator, oldLinesOf } from "./locate.ts";
import type { FilePatch, Hunk } from "./model.ts";

const ENDING = /\r?\n$/;

/**
 * The text after a file's hunks. Lines that they do not change keep their bytes.
 * `isOwnDiff` says that the patch was made from these very bytes.
 */
export function applyHunks(raw: string, file: FilePatch, isOwnDiff: boolean, shown: string): string {
  const { hunks, isOrdered = false } = file;
  const lines = raw.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const locator = new Locator(lines.map((line) => line.replace(/\r?\n?$/, "")), shown, isOrdered);
  const placed = hunks.map((hunk, index) => ({
    hunk,
    at: locator.place(hunk, index + 1),
    length: oldLinesOf(hunk).length,
  }));
  placed.sort((a, b) => a.at - b.at || Math.min(1, a.length) - Math.min(1, b.length));

  // The last line gets an ending for now, as lines may come to follow it.
  let lacksFinalNewline = lines.length > 0 && !raw.endsWith("\n");
  const borrowed = lacksFinalNewline ? endingNear(lines, lines.length - 2) : undefined;
  const output: [text: string, ending: string][] = [];
  const keep = (index: number): void => {
    const ending = lines[index].match(ENDING)?.[0];
    output.push(ending ? [lines[index].slice(0, -ending.length), ending] : [lines[index], borrowed!]);
  };
  let next = 0;
  for (const { hunk, at, length } of placed) {
    while (next < at) keep(next++);
    const isLiteral = isOwnDiff || statesEndings(hunk, lines.slice(at, at + length));
    for (const { sign, text, isUnterminated } of hunk.lines) {
      if (sign === " ") keep(next++);
      else if (sign === "-") next++;
      else output.push([text, isLiteral ? "\n" : endingNear(lines, Math.max(at, next - 1))]);
      if (isUnterminated) lacksFinalNewline = sign !== "-";
    }
  }
  while (next < lines.length) keep(next++);
  if (lacksFinalNewline && output.length > 0) output.at(-1)![1] = "";
  return output.map(([text, ending]) => text + ending).join("");
}

/** A diff made from the file itself shows its CRs, and may be changing them. One from a model has none. */
function statesEndings({ lines }: Hunk, matched: string[]): boolean {
  const isExact = matched.some((line) => line.endsWith("\n")) &&
    !matched.some((line) => line.endsWith("\r\n"));
  return isExact || lines.some(({ text }) => text.endsWith("\r"));
}

function endingNear(lines: string[], index: number): string {
  return [index, index - 1, index - 2].map((at) => lines[at]?.match(ENDING)?.[0]).find(Boolean) ?? "\n";
}
