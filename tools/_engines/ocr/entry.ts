import type { Point } from "#base/values/geometry.ts";
import { around, type Box, heightOf, widthOf } from "./boxes.ts";

/** Where a character starts and ends, as fractions of its line's width, which stay true when the line is scaled. */
export type CharacterSpan = [start: number, end: number];

/** A line as the engine read it. `spans` has one item for each UTF-16 unit of `text`. */
export interface ReadLine {
  text: string;
  score: number;
  box: Box;
  spans: CharacterSpan[];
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
  /** Its corners, clockwise from the top left. */
  polygon: Point[];
  bbox: Box & { width: number; height: number };
  center: Point;
  [SPANS]?: CharacterSpan[];
}

type EntryPlace = Pick<OcrEntry, "polygon" | "bbox" | "center">;

/** The three forms in which an entry gives its place, in whole pixels, from its corners. */
export function outlined(corners: Point[]): EntryPlace {
  const polygon = corners.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
  const box = around(polygon.map(({ x, y }) => ({ left: x, top: y, right: x, bottom: y })));
  return {
    polygon,
    bbox: { ...box, width: widthOf(box), height: heightOf(box) },
    center: { x: Math.floor((box.left + box.right) / 2), y: Math.floor((box.top + box.bottom) / 2) },
  };
}

function cornersOf({ left, top, right, bottom }: Box): Point[] {
  return [{ x: left, y: top }, { x: right, y: top }, { x: right, y: bottom }, { x: left, y: bottom }];
}

/** Groups entries into rows from the top, each from the left. Neither a pixel's difference nor a tilted page splits a row. */
export function inRows(entries: OcrEntry[]): OcrEntry[][] {
  if (entries.length === 0) return [];
  const [start, end] = entries.reduce((a, b) => b.bbox.width > a.bbox.width ? b : a).polygon;
  const level = ({ x, y }: Point): number => y - x * (end.y - start.y) / Math.max(1, end.x - start.x);
  const top = (entry: OcrEntry): number => level(entry.polygon[0]);
  const bottom = (entry: OcrEntry): number => level(entry.polygon[3]);
  const middle = (entry: OcrEntry): number => (top(entry) + bottom(entry)) / 2;
  const rows: OcrEntry[][] = [];
  for (const entry of entries.toSorted((a, b) => middle(a) - middle(b))) {
    const row = rows.at(-1);
    if (row && middle(entry) < bottom(row[0]) && middle(row[0]) >= top(entry)) row.push(entry);
    else rows.push([entry]);
  }
  return rows.map((row) => row.sort((a, b) => a.bbox.left - b.bbox.left));
}

/** Places the lines in the picture, in reading order. */
export function toEntries(lines: ReadLine[], toPicture: (point: Point) => Point): OcrEntry[] {
  const entries = lines.map(({ text, score, box, spans }) => ({
    index: 0,
    text,
    score: Number(score.toFixed(2)),
    ...outlined(cornersOf(box).map(toPicture)),
    [SPANS]: spans,
  }));
  return inRows(entries).flat().map((entry, index) => ({ ...entry, index }));
}

/** For choosing between two readings of one place: more text is better, as long as it is read with confidence. */
export function worth(lines: { text: string; score: number }[]): number {
  return lines.reduce((sum, { text, score }) => sum + text.length * score ** 3, 0);
}

/** One line an entry: the point to click, then the text. */
export function renderEntries(entries: OcrEntry[]): string {
  return entries.map(({ center, text }) => `${center.x},${center.y} ${text}`).join("\n");
}

/** The text alone, a row of the picture to a line, with a tab between the entries of a row. */
export function plainText(entries: OcrEntry[]): string {
  return inRows(entries).map((row) => row.map(({ text }) => text).join("\t")).join(
    "\n",
  );
}
