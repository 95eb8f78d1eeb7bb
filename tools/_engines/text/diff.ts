import { structuredPatch, type StructuredPatchHunk } from "diff";
import { shorten, sliceWhole } from "#base/text/strings.ts";
import type { View } from "../../tool.ts";
import { countLineEnds, type RawSplice, splicedText, withLf } from "./splice.ts";

const CONTEXT_LINES = 2;
const MAX_LINE = 300;
const MAX_CHANGED_LINES = 2000;
const MAX_SPLICES_COMPARED = 200;
const BLOCK = 2048;

/** Enough to confirm an edit at a glance. */
export const SHORT_DIFF_LINES = 40;

/** The hunks of a unified diff for sorted splices, cut after `mostLines`. It compares only the lines around them. */
export function diffOfSplices(raw: string, splices: Iterable<RawSplice>, mostLines: number): string {
  const lines: string[] = [];
  let [counted, oldLine, growth] = [0, 0, 0];
  for (const { from, to, group } of neighbourhoods(raw, splices)) {
    if (lines.length > mostLines) return cutAfter(lines, mostLines, "over ");
    oldLine += countLineEnds(raw, counted, from);
    counted = from;
    const [before, after] = [raw.slice(from, to), splicedText(raw, group, from, to)];
    for (const line of diffLines(before, after, oldLine, oldLine + growth)) lines.push(line);
    growth += countLineEnds(after) - countLineEnds(before);
  }
  return cutAfter(lines, mostLines, "");
}

interface Neighbourhood {
  from: number;
  to: number;
  group: RawSplice[];
}

/** Groups splices whose lines of context touch. A long run is divided, so that each comparison stays short. */
function* neighbourhoods(raw: string, splices: Iterable<RawSplice>): Generator<Neighbourhood> {
  let open: Neighbourhood | undefined;
  let lineEnd = 0;
  for (const splice of splices) {
    if (open && splice.end < lineEnd) {
      open.group.push(splice);
      continue;
    }
    const isNewLine = splice.start >= lineEnd;
    let from = isNewLine ? lineStartBefore(raw, splice.start) : 0;
    if (open && isNewLine && (from > open.to || open.group.length >= MAX_SPLICES_COMPARED)) {
      open.to = Math.min(open.to, raw.lastIndexOf("\n", splice.start - 1) + 1);
      from = Math.max(from, open.to);
      yield open;
      open = undefined;
    }
    open ??= { from, to: 0, group: [] };
    open.group.push(splice);
    open.to = lineEndAfter(raw, splice.end);
    lineEnd = raw.indexOf("\n", splice.end) + 1 || Infinity;
  }
  if (open) yield open;
}

function cutAfter(lines: string[], mostLines: number, over: "over " | ""): string {
  const more = lines.length > mostLines ? [`(${over}${lines.length - mostLines} more lines of diff)`] : [];
  return [...lines.slice(0, mostLines), ...more].join("\n").toWellFormed();
}

/** The two numbers are those of the lines that come before each text. */
function diffLines(rawBefore: string, rawAfter: string, oldLines: number, newLines: number): string[] {
  const [before, after] = [withLf(rawBefore), withLf(rawAfter)];
  // Only the part that differs is compared, so a small edit of a large file stays cheap.
  const start = lineStartBefore(before, sharedLength(before, after, 1));
  const shared = Math.min(sharedLength(before, after, -1), Math.min(before.length, after.length) - start);
  const tail = before.length - lineEndAfter(before, before.length - shared);
  const [old, fresh] = [before, after].map((text) => text.slice(start, text.length - tail));
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_CHANGED_LINES };
  const hunks = oneChangedLine(old, fresh) ?? structuredPatch("", "", old, fresh, "", "", options)?.hunks;
  if (!hunks) return [`(over ${MAX_CHANGED_LINES} lines changed)`];
  const skipped = countLineEnds(before, 0, start);
  return hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart + oldLines + skipped},${hunk.oldLines} +${
      hunk.newStart + newLines + skipped
    },${hunk.newLines} @@`,
    ...clipped(hunk.lines),
  ]);
}

/** The commonest edit needs no search for the shortest diff. Both texts are already cut down to their context. */
function oneChangedLine(old: string, fresh: string): StructuredPatchHunk[] | undefined {
  const [before, after] = [old, fresh].map((text) => text.split("\n", 2 * CONTEXT_LINES + 3));
  const count = before.length - 1;
  const isShort = count === after.length - 1 && count <= 2 * CONTEXT_LINES + 1;
  if (!isShort || before.pop() !== "" || after.pop() !== "") return undefined;
  const lines = before.flatMap((line, at) => line === after[at] ? ` ${line}` : [`-${line}`, `+${after[at]}`]);
  return lines.length === count + 1
    ? [{ oldStart: 1, oldLines: count, newStart: 1, newLines: count, lines }]
    : undefined;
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
