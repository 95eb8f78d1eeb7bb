// A PDF draws nothing for an empty cell. Unless it is marked, an amount under "Credit" reads as one under "Debit".
import { bracketed } from "../markdown.ts";
import { CELL_GAP, type Line } from "./lines.ts";

interface Cell {
  start: number;
  end: number;
}

const MIN_COLUMNS = 3;
/** In font sizes. It leaves room for a cell of several lines, and a row that is further down starts a new table. */
const MAX_ROW_DISTANCE = 6;

function cellsOf(line: Line): Cell[] {
  const cells: Cell[] = [];
  for (const { start, end, size } of line.toSorted((a, b) => a.start - b.start)) {
    const last = cells.at(-1);
    if (last && start - last.end < CELL_GAP * size) last.end = Math.max(last.end, end);
    else cells.push({ start, end });
  }
  return cells;
}

const overlap = (a: Cell, b: Cell): boolean => a.start < b.end && b.start < a.end;

/**
 * Marks the empty cells before a row's last one. The columns are those of the nearest full row above. A row is
 * left as it is unless each of its cells lies under exactly one of them, as a wrong mark is worse than none.
 */
export function withEmptyCells(lines: Line[]): Line[] {
  let columns: Cell[] = [];
  let above: Line[number] | undefined;
  return lines.map((line) => {
    const [first, cells] = [line[0], cellsOf(line)];
    if (cells.length < 2 || line.some(({ direction }) => direction !== "ltr")) return line;
    const drop = above?.angle === first.angle ? above.baseline - first.baseline : 0;
    if (drop <= 0 || drop > MAX_ROW_DISTANCE * first.size) columns = [];
    above = first;
    if (cells.length >= columns.length) columns = cells;
    const filled = columns.filter((column) => cells.some((cell) => overlap(cell, column)));
    const isAligned = filled.length === cells.length && cells.every((cell, at) => overlap(cell, filled[at]));
    if (columns.length < MIN_COLUMNS || !isAligned) return line;
    const empty = columns.filter((column) => !filled.includes(column) && column.start < filled.at(-1)!.start);
    const mark = { ...first, text: ` ${bracketed("empty")} `, size: 0, isStruck: false };
    return [...line, ...empty.map((column) => ({ ...mark, ...column }))];
  });
}
