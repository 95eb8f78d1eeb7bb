import { structuredPatch } from "diff";
import { shorten, sliceWhole } from "../../../policy/_base/text.ts";
import type { View } from "../../tool.ts";
import { withLf } from "./splice.ts";

const CONTEXT_LINES = 2;
const MAX_LINE = 300;
const MAX_CHANGED_LINES = 2000;
const BLOCK = 2048;

/** Enough to confirm an edit at a glance. */
export const SHORT_DIFF_LINES = 40;

/** The hunks of a unified diff, cut after `mostLines`. */
export function diffOf(rawBefore: string, rawAfter: string, mostLines: number): string {
  const [before, after] = [withLf(rawBefore), withLf(rawAfter)];
  // Only the part that differs is compared, so a small edit of a large file stays cheap.
  const start = lineStartBefore(before, sharedLength(before, after, 1));
  const shared = Math.min(sharedLength(before, after, -1), Math.min(before.length, after.length) - start);
  const tail = before.length - lineEndAfter(before, before.length - shared);
  const [old, fresh] = [before, after].map((text) => text.slice(start, text.length - tail));
  const patch = structuredPatch("", "", old, fresh, "", "", {
    context: CONTEXT_LINES,
    maxEditLength: MAX_CHANGED_LINES,
  });
  if (!patch) return `(over ${MAX_CHANGED_LINES} lines changed)`;
  let skipped = 0;
  for (let at = before.indexOf("\n"); at >= 0 && at < start; at = before.indexOf("\n", at + 1)) skipped++;
  const lines = patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart + skipped},${hunk.oldLines} +${hunk.newStart + skipped},${hunk.newLines} @@`,
    ...clipped(hunk.lines),
  ]);
  const more = lines.length > mostLines ? [`(${lines.length - mostLines} more lines of diff)`] : [];
  return [...lines.slice(0, mostLines), ...more].join("\n");
}

/** A long line is shown from shortly before its first change. */
function clipped(lines: string[]): string[] {
  const [removed, added] = ["-", "+"].map((sign) => lines.find((line) => line[0] === sign)?.slice(1) ?? "");
  const from = Math.max(0, sharedLength(removed, added, 1) - MAX_LINE / 3);
  return lines.map((line) => {
    const skips = from > 0 && line[0] !== " " && line.length > Math.max(MAX_LINE, from);
    return shorten(skips ? `${line[0]}...${sliceWhole(line, from + 1)}` : line, MAX_LINE);
  });
}

/** How much two texts share from their start (1) or their end (-1). */
function sharedLength(a: string, b: string, direction: 1 | -1): number {
  const most = Math.min(a.length, b.length);
  const part = (text: string, from: number, size: number): string =>
    direction === 1
      ? text.slice(from, from + size)
      : text.slice(text.length - from - size, text.length - from);
  let length = 0;
  for (let size = BLOCK; size >= 1; size /= 2) {
    while (length + size <= most && part(a, length, size) === part(b, length, size)) length += size;
  }
  return length;
}

function lineStartBefore(text: string, offset: number): number {
  for (let lines = 0; lines <= CONTEXT_LINES && offset >= 0; lines++) {
    offset = offset === 0 ? -1 : text.lastIndexOf("\n", offset - 1);
  }
  return offset + 1;
}

function lineEndAfter(text: string, offset: number): number {
  for (let lines = 0; lines <= CONTEXT_LINES; lines++) offset = text.indexOf("\n", offset) + 1 || text.length;
  return offset;
}

export function paintDiff(diff: string, view: View): string {
  const styles = { "+": "added", "-": "removed", "@": "faint" } as const;
  return diff.replace(/^[-+@].*/gm, (line) => view.paint(styles[line[0] as "+"], line));
}
