// Puts a page's pieces of text into lines. They keep the order in which the page draws them, which is nearly
// always the reading order, also in columns. Sorting the whole page would mix the columns up.
import { type Span, spell } from "../markdown.ts";
import { withoutRepeatedStart } from "./overprint.ts";
import type { Box, Piece, Widths } from "./pieces.ts";

export type Line = Piece[];

/** Text that stands for a picture, a field or a note at a place of the page. */
export interface Inset {
  text: string;
  box: Box;
  /** What it reads as within the line beside it, if it belongs there, as a form's field does. */
  inline?: string;
}

// All of these are shares of the font size.
const SPACE_WIDTH = 0.15;
export const CELL_GAP = 1.5;
const SAME_ROW = 0.15;
const SCRIPT_SIZE = 0.85;
const [RAISED, LOWERED] = [0.2, 0.08];

/** An exponent is in the line of its number, but small print under a headline is not in the headline's. */
function isLevel(a: Piece, b: Piece): boolean {
  const reach = Math.min(0.6 * Math.max(a.size, b.size), 1.2 * Math.min(a.size, b.size));
  return a.angle === b.angle && Math.abs(a.baseline - b.baseline) <= reach;
}

export function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  for (const piece of pieces) {
    const line = lines.at(-1);
    const continues = piece.direction === "ttb"
      ? piece.follows !== "line"
      : line?.slice(-2).some((each) => isLevel(each, piece));
    if (line && continues) line.push(piece);
    else lines.push([piece]);
  }
  return withRowsJoined(lines);
}

const startOf = (line: Line): number => line.reduce((least, { start }) => Math.min(least, start), Infinity);
const endOf = (line: Line): number => line.reduce((most, { end }) => Math.max(most, end), -Infinity);

/** Several words, with no gap that would make them cells. */
function isProse(line: Line): boolean {
  const words = line.map(({ text }) => text).join(" ").match(/\p{sc=Han}{2}|\p{L}{2,}/gu) ?? [];
  return words.length >= 4 &&
    line.every(({ start, size }, at) => at === 0 || start - line[at - 1].end < CELL_GAP * size);
}

/** A table may be drawn column by column. So lines on one baseline are joined, unless both are in columns of prose. */
function withRowsJoined(lines: Line[]): Line[] {
  const columns: Line[][] = [];
  lines.forEach((line, at) => {
    const above = lines[at - 1];
    const isBelow = above?.[0].baseline > line[0].baseline && startOf(line) < endOf(above) &&
      endOf(line) > startOf(above);
    if (isBelow) columns.at(-1)!.push(line);
    else columns.push([line]);
  });
  const rows: { line: Line; isInProse: boolean }[] = [];
  for (const column of columns) {
    const isInProse = column.filter(isProse).length >= column.length / 2;
    for (const line of column) {
      const [{ angle, baseline, size, direction }] = line;
      const row = direction === "ttb"
        ? undefined
        : rows.find((row) =>
          Math.abs(row.line[0].baseline - baseline) < SAME_ROW * size && row.line[0].angle === angle &&
          !(isInProse && row.isInProse) &&
          line.every((piece) => row.line.every(({ start, end }) => piece.start >= end || piece.end <= start))
        );
      if (row) Object.assign(row, { line: [...row.line, ...line], isInProse: isInProse || row.isInProse });
      else rows.push({ line, isInProse });
    }
  }
  return rows.map(({ line }) => line);
}

/** Puts each inset into the line beside it, or else before the nearest line below its middle. */
export function withInsets(lines: Line[], insets: Inset[]): Line[] {
  const all = [...lines];
  for (const { text, box: [start, bottom, end, top], inline } of insets) {
    const baseline = (bottom + top) / 2;
    const piece: Piece = { text, start, end, baseline, size: 0, angle: 0, direction: "ltr" };
    const upright = all.filter(([{ angle }]) => angle === 0);
    const beside = upright.filter(([first]) =>
      inline && Math.abs(first.baseline + first.size / 3 - baseline) < (top - bottom) / 2
    );
    const distance = (line: Line): number => Math.max(0, start - endOf(line), startOf(line) - end);
    if (beside.length > 0) {
      beside.reduce((a, b) => distance(b) < distance(a) ? b : a).push({ ...piece, text: ` ${inline} ` });
    } else {
      const below = upright.filter((line) => line[0].baseline < baseline && (inline || distance(line) === 0));
      const next = below.reduce((a, b) => b[0].baseline > a[0].baseline ? b : a, below[0]);
      all.splice(next ? all.indexOf(next) : all.length, 0, [piece]);
    }
  }
  return all;
}

export function textOf(line: Line, widths: Widths): string {
  if (line.some(({ direction }) => direction !== "ltr")) {
    return line.map(({ text, follows }) => follows ? ` ${text}` : text).join("").trim();
  }
  const spans: Span[] = [];
  let [base, last]: (Piece | undefined)[] = [];
  for (const drawn of line.toSorted((a, b) => a.start - b.start)) {
    const piece = last ? withoutRepeatedStart(drawn, last, widths) : drawn;
    if (piece.text === "") continue;
    const gap = piece.start - (last?.end ?? piece.start);
    // Text that runs far into the next cell of a table is still a text of its own.
    const isApart = piece.follows === "space" || gap > SPACE_WIDTH * piece.size || gap < -piece.size;
    const script = base && gap < base.size / 2 ? scriptOf(piece, base) : undefined;
    spans.push({ text: (isApart ? " " : "") + piece.text, isStruck: piece.isStruck, script });
    if (!script) base = piece;
    last = drawn;
  }
  return spell(spans).replace(/ {2,}/g, " ").trim();
}

/** Whether a piece is set smaller than the text before it, and higher or lower. */
function scriptOf({ size, baseline }: Piece, base: Piece): Span["script"] {
  if (size === 0 || size > SCRIPT_SIZE * base.size) return undefined;
  const rise = (baseline - base.baseline) / base.size;
  return rise > RAISED ? "sup" : rise < -LOWERED ? "sub" : undefined;
}
