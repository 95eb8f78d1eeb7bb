// A sheet as a table with column letters and row numbers, so that a cell can be named.
import { bracketed, tableCell, tableHead, tableRow } from "../markdown.ts";
import { drawingText } from "../office/drawings.ts";
import type { Part } from "../office/package.ts";
import { child, childrenNamed, descendants, isTrue, type XmlElement } from "../office/xml.ts";
import { type CellReader, richText } from "./cells.ts";

/** Rows that fill the same columns. They are kept as one text, which takes far less memory than its cells. */
interface Block {
  /** From 1. */
  columns: number[];
  /** Rows of a table that has only these columns. The newest are not joined yet. */
  lines: string[];
  rowCount: number;
}

const ROWS_PER_BLOCK = 200;
/** No cell holds it, as `tableCell` escapes the bar. */
const CELL_GAP = " | ";

function columnName(column: number): string {
  return column === 0
    ? ""
    : columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + (column - 1) % 26);
}

/** The column of an address such as AB12, or 0 if it has none. */
function columnOf(address = ""): number {
  let column = 0;
  for (let at = 0; address.charCodeAt(at) >= 65; at++) column = column * 26 + (address.charCodeAt(at) & 31);
  return column;
}

const labelled = (name: string | number, isHidden: boolean): string =>
  isHidden ? `${name} (hidden)` : `${name}`;

export function sheetText(part: Part, cells: CellReader): string {
  const blocks: Block[] = [];
  let number = 0;
  const sheet = part.read({
    row({ attributes, children }) {
      // A row or a cell without an address follows the one before it.
      number = Number(attributes.r ?? children[0]?.attributes.r?.match(/\d+/)?.[0] ?? number + 1);
      const [texts, columns]: [string[], number[]] = [[], []];
      let column = 0;
      for (const cell of children) {
        if (cell.name !== "c") continue;
        column = columnOf(cell.attributes.r) || column + 1;
        const text = cells.textOf(cell);
        if (text === "") continue;
        texts.push(tableCell(text));
        columns.push(column);
      }
      if (texts.length === 0) return;
      const isHidden = isTrue(attributes.hidden) || Number(attributes.ht) === 0;
      addRow(blocks, columns, tableRow([labelled(number, isHidden), ...texts]));
    },
  });
  const merged = child(sheet, "mergeCells")?.children.map(({ attributes }) => attributes.ref).join(", ");
  const remarks = [merged && bracketed("merged", merged), ...drawingsOf(part), ...commentsOf(part)].filter(
    Boolean,
  );
  const table = tableOf(blocks, sheet);
  const text = table + (table && remarks.length > 0 ? "\n\n" : "") + remarks.join("\n");
  return text || (sheet.name === "chartsheet" ? bracketed("chart") : "[This sheet is empty.]");
}

function addRow(blocks: Block[], columns: number[], line: string): void {
  const last = blocks.at(-1);
  const fits = last && last.rowCount < ROWS_PER_BLOCK && last.columns.length === columns.length &&
    last.columns.every((column, at) => column === columns[at]);
  if (!fits) return void blocks.push({ columns, lines: [line], rowCount: 1 });
  last.lines.push(line);
  if (++last.rowCount === ROWS_PER_BLOCK) last.lines = [last.lines.join("\n")];
}

/** Empty rows and columns are left out, so the work follows the cells that exist. */
function tableOf(blocks: Block[], sheet: XmlElement): string {
  if (blocks.length === 0) return "";
  const used = [...new Set(blocks.values().flatMap(({ columns }) => columns))].sort((a, b) => a - b);
  const places = new Map(used.map((column, place) => [column, place]));
  const hidden = descendants(child(sheet, "cols"), "col").map(({ attributes }) => attributes)
    .filter(({ hidden, width }) => isTrue(hidden) || Number(width) === 0);
  const names = used.map((column) =>
    labelled(
      columnName(column),
      hidden.some(({ min, max }) => Number(min) <= column && column <= Number(max)),
    )
  );
  const texts = blocks.map(({ columns, lines }) => {
    if (columns.every((column, place) => column === used[place])) return lines.join("\n");
    return lines.flatMap((text) => text.split("\n")).map((line) => {
      const [label, ...cells] = line.slice("| ".length, -" |".length).split(CELL_GAP);
      const spread: string[] = [];
      cells.forEach((text, at) => spread[places.get(columns[at])!] = text);
      return tableRow([label, ...Array.from(spread, (text) => text ?? "")]);
    }).join("\n");
  });
  return [tableHead(["", ...names]), ...texts].join("\n");
}

function drawingsOf(sheet: Part): string[] {
  const part = sheet.ofType("drawing");
  return descendants(part?.read(), "twoCellAnchor", "oneCellAnchor", "absoluteAnchor").map((anchor) => {
    const [column, row] = ["col", "row"].map((name) => Number(child(anchor, "from", name)?.text) + 1);
    return (column && row ? `At ${columnName(column)}${row}: ` : "") + drawingText(anchor, part!);
  });
}

/** Excel also stores each threaded comment as an old note, with a notice for older versions in it. */
function commentsOf(sheet: Part): string[] {
  const threads = childrenNamed(sheet.ofType("threadedComment")?.read(), "threadedComment");
  const threaded = new Set(threads.map(({ attributes }) => attributes.ref));
  const notes = descendants(sheet.ofType("comments")?.read(), "comment")
    .filter(({ attributes }) => !threaded.has(attributes.ref));
  return [...notes, ...threads].map((comment) => {
    const text = child(comment, "text");
    return `At ${comment.attributes.ref}: ${bracketed("comment", (richText(text) || text?.text)?.trim())}`;
  });
}
