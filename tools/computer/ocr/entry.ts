import type { Box } from "./boxes.ts";

export type { Box };

/** Where a character starts and ends, as fractions of its line's width, which stay true when the line is scaled. */
export type Span = [start: number, end: number];

/** A line as the engine read it. `spans` has one item for each UTF-16 unit of `text`. */
export interface ReadLine {
  text: string;
  score: number;
  box: Box;
  spans: Span[];
}

/** A symbol key survives `{ ...entry }` and stays out of JSON. */
export const SPANS: unique symbol = Symbol("spans");

/** One label or line of text. */
export interface OcrEntry {
  /** Its place in reading order, from 0. */
  index: number;
  text: string;
  /** The engine's confidence, from 0 to 1. */
  score: number;
  polygon: { x: number; y: number }[];
  bbox: Box & { width: number; height: number };
  center: { x: number; y: number };
  [SPANS]?: Span[];
}

/** The three forms in which an entry gives its place, in whole pixels. */
export function geometry(box: Box): Pick<OcrEntry, "polygon" | "bbox" | "center"> {
  const [left, top, right, bottom] = [box.left, box.top, box.right, box.bottom].map(Math.round);
  return {
    polygon: [{ x: left, y: top }, { x: right, y: top }, { x: right, y: bottom }, { x: left, y: bottom }],
    bbox: { left, top, right, bottom, width: right - left, height: bottom - top },
    center: { x: Math.floor((left + right) / 2), y: Math.floor((top + bottom) / 2) },
  };
}

/** Groups things into rows from the top, each from the left. A pixel's difference in height does not split a row. */
export function inRows<Item>(items: Item[], boxOf: (item: Item) => Box): Item[][] {
  const middle = (item: Item): number => (boxOf(item).top + boxOf(item).bottom) / 2;
  const rows: Item[][] = [];
  for (const item of items.toSorted((a, b) => middle(a) - middle(b))) {
    const row = rows.at(-1);
    if (row && middle(item) < boxOf(row[0]).bottom && middle(row[0]) >= boxOf(item).top) row.push(item);
    else rows.push([item]);
  }
  return rows.map((row) => row.sort((a, b) => boxOf(a).left - boxOf(b).left));
}

/** Numbers the lines that score well enough in reading order. */
export function toEntries(lines: ReadLine[], leastScore = 0): OcrEntry[] {
  const kept = lines.map((line) => ({ ...line, score: Number(line.score.toFixed(2)) })).filter(({ score }) =>
    score >= leastScore
  );
  return inRows(kept, (line) => line.box).flat().map(({ text, score, box, spans }, index) => ({
    index,
    text,
    score,
    ...geometry(box),
    [SPANS]: spans,
  }));
}

/** One line an entry: the point to click, then the text. */
export function renderEntries(entries: OcrEntry[]): string {
  return entries.map(({ center, text }) => `${center.x},${center.y} ${text}`).join("\n");
}

/** The text alone, a row of the picture to a line, with a tab between the entries of a row. */
export function plainText(entries: OcrEntry[]): string {
  return inRows(entries, (entry) => entry.bbox).map((row) => row.map(({ text }) => text).join("\t")).join(
    "\n",
  );
}
