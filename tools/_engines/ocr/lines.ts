// Joins blobs into labels and lines by their sizes and distances, so that it works at any scale.
import {
  around,
  type Box,
  BoxGrid,
  gapAcross,
  heightOf,
  median,
  padded,
  sharedRows,
  widthOf,
} from "./boxes.ts";
import type { EdgeBlob } from "./edges.ts";

export interface TextLine extends Box {
  blobs: EdgeBlob[];
}

/** Text under about 8 px cannot be read. */
export const LOWEST_LINE = 7;

function lineOf(blobs: EdgeBlob[]): TextLine {
  return { ...around(blobs), blobs };
}

type Bond = (tall: TextLine, short: TextLine) => boolean;

/**
 * Merges the pairs that belong together. `belongs` sees only those within 1.2 times the taller one's height.
 * With `oneHost`, a part joins only the nearest that would take it, so that a comma cannot tie two lines together.
 */
function join(parts: TextLine[], belongs: Bond, oneHost = false): TextLine[] {
  const leaders = new Map<TextLine, TextLine>();
  const leaderOf = (part: TextLine): TextLine => {
    let leader = part;
    while (leaders.has(leader)) leader = leaders.get(leader)!;
    if (leader !== part) leaders.set(part, leader);
    return leader;
  };
  const grid = new BoxGrid(parts);
  const hosts = new Map<TextLine, TextLine[]>(parts.map((part) => [part, []]));
  for (const tall of parts) {
    const height = heightOf(tall);
    for (const short of grid.touching(padded(tall, height * 1.2, height * 0.4))) {
      if (short !== tall && heightOf(short) <= height && belongs(tall, short)) hosts.get(short)!.push(tall);
    }
  }
  for (const [short, talls] of hosts) {
    const distance = (tall: TextLine): number =>
      Math.max(0, gapAcross(tall, short)) / 4 - sharedRows(tall, short);
    for (const tall of oneHost ? talls.sort((a, b) => distance(a) - distance(b)).slice(0, 1) : talls) {
      if (leaderOf(tall) !== leaderOf(short)) leaders.set(leaderOf(short), leaderOf(tall));
    }
  }
  return [...Map.groupBy(parts, leaderOf).values()].map((group) =>
    lineOf(group.flatMap(({ blobs }) => blobs))
  );
}

function isRule(box: Box): boolean {
  return widthOf(box) > 30 && widthOf(box) > heightOf(box) * 12 && heightOf(box) < 6;
}

function inOneWord(tall: TextLine, short: TextLine): boolean {
  return heightOf(short) >= heightOf(tall) * 0.45 && sharedRows(tall, short) >= heightOf(short) * 0.6 &&
    gapAcross(tall, short) <= heightOf(short) * 0.25;
}

/** The strokes of 三, 二 or 云 and the dot of an i stand above each other without touching. */
function stacked(tall: TextLine, short: TextLine): boolean {
  const both = around([tall, short]);
  const narrower = Math.min(widthOf(tall), widthOf(short));
  return gapAcross(tall, short) <= -narrower * 0.7 && heightOf(short) <= heightOf(tall) * 0.5 &&
    -sharedRows(tall, short) <= heightOf(tall) * 0.2 && heightOf(both) <= heightOf(tall) * 1.6 &&
    widthOf(short) <= heightOf(both) * 1.1;
}

/** Punctuation, or a stroke of a character, within the rows of a line. */
function isDetail(tall: TextLine, short: TextLine): boolean {
  const height = heightOf(tall);
  const [gap, shared] = [gapAcross(tall, short), sharedRows(tall, short)];
  const isUnderscore = short.top > tall.top && widthOf(short) < height * 1.1 &&
    heightOf(short) < widthOf(short) * 0.6;
  if (
    short.top < tall.top - height * 0.25 || short.bottom > tall.bottom + height * (isUnderscore ? 0.45 : 0.3)
  ) return false;
  if (gap <= -widthOf(short) * 0.7) {
    return shared > 1 || isUnderscore || shared >= 0 && widthOf(short) < height;
  }
  const reach = widthOf(tall) < height * 1.3 ? 0.25 : shared === heightOf(short) ? 0.85 : 0.45;
  return shared >= 0 && gap <= height * reach && widthOf(short) <= height * 1.25;
}

function inOneLine(tall: TextLine, short: TextLine): boolean {
  const height = heightOf(tall);
  const isBlock = widthOf(tall) < height * 1.3;
  return heightOf(short) >= height * (isBlock ? 0.6 : 0.5) &&
    sharedRows(tall, short) >= heightOf(short) * 0.7 &&
    gapAcross(tall, short) <= height * 1.1;
}

/** A line's blobs in runs with no blank of `gap` pixels between them, from the left. */
export function splitAtGaps(line: TextLine, gap: number): TextLine[] {
  const runs: EdgeBlob[][] = [];
  let reached = -Infinity;
  for (const blob of line.blobs.toSorted((a, b) => a.left - b.left)) {
    if (blob.left - reached >= gap) runs.push([]);
    runs.at(-1)!.push(blob);
    reached = Math.max(reached, blob.right);
  }
  return runs.map(lineOf);
}

/** Splits off a squarish first part that stands apart: an icon or a checkbox, or else a character. */
export function splitOffIcon(line: TextLine): { icon: TextLine; rest: TextLine } | undefined {
  const [icon, ...parts] = splitAtGaps(line, heightOf(line) * 0.25);
  const isSquarish = widthOf(icon) <= heightOf(icon) * 1.35 && widthOf(icon) >= heightOf(icon) * 0.8;
  if (parts.length === 0 || !isSquarish || heightOf(icon) < heightOf(line) * 0.7) return;
  return { icon, rest: lineOf(parts.flatMap(({ blobs }) => blobs)) };
}

/**
 * What a line falls into without its tallest blobs, or nothing if it has none that stand out.
 * A picture or a piece of border can gather the small text around it as if that were its strokes.
 */
export function regroup(line: TextLine): TextLine[] {
  const usual = median(line.blobs.map(heightOf).filter((height) => height >= LOWEST_LINE));
  const limit = Math.max(usual * 1.5, Math.max(...line.blobs.map(heightOf)) * 0.6);
  const small = line.blobs.filter((blob) => heightOf(blob) <= limit);
  return small.length < line.blobs.length ? findLines(small) : [];
}

/** Cuts a line at blanks wider than `gap`, except beside punctuation, which in Chinese brings a wide blank of its own. */
export function cutAtBlanks(line: TextLine, gap: number, sparePunctuation: boolean): TextLine[] {
  const pieces: TextLine[][] = [];
  const isNarrow = (part: TextLine): boolean => widthOf(part) < heightOf(line) * 0.5;
  splitAtGaps(line, heightOf(line) * 0.1).forEach((part, index, parts) => {
    const last = parts[index - 1];
    if (!last || gapAcross(last, part) > gap && !(sparePunctuation && (isNarrow(last) || isNarrow(part)))) {
      pieces.push([]);
    }
    pieces.at(-1)!.push(part);
  });
  return pieces.map((parts) => lineOf(parts.flatMap(({ blobs }) => blobs)));
}

export function findLines(blobs: EdgeBlob[]): TextLine[] {
  let lines = blobs.filter((blob) => !isRule(blob)).map((blob) => lineOf([blob]));
  lines = join(lines, inOneWord);
  lines = join(lines, stacked, true);
  for (let round = 0; round < 3; round++) lines = join(join(lines, isDetail, true), inOneLine);
  return lines.filter((line) => heightOf(line) >= LOWEST_LINE && widthOf(line) >= heightOf(line) * 0.25);
}
