// A sheet as a table with column letters and row numbers, so that a cell can be named.
import { mark, tableCell, tableHead, tableRow } from "../markdown.ts";
import { drawingMarks } from "../office/drawings.ts";
import type { Part } from "../office/package.ts";
import { child, childrenNamed, descendants, isTrue, type XmlElement } from "../office/xml.ts";
import { type CellReader, richText } from "./cells.ts";

/** The filled cells of a row. They are kept as one line, which takes far less memory than a string for each. */
interface Row {
  label: string;
  line: string;
  /** Of each cell, from 1. Rows with the same columns share the list. */
  columns: number[];
}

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
  const rows: Row[] = [];
  let number = 0;
  const sheet = part.read({
    row({ attributes, children, text }) {
      // A button's anchor has an element of this name too.
      if (children.length === 0 && text.trim()) return;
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
      const before = rows.at(-1)?.columns;
      const isSame = before?.length === columns.length && before.every((each, at) => each === columns[at]);
      const label = labelled(number, isTrue(attributes.hidden));
      rows.push({ label, line: texts.join(CELL_GAP), columns: isSame ? before : columns });
    },
  });
  const merged = child(sheet, "mergeCells")?.children.map(({ attributes }) => attributes.ref).join(", ");
  const remarks = [merged && mark("merged", merged), ...drawingsOf(part), ...commentsOf(part)].filter(
    Boolean,
  );
  const text = [tableOf(rows, sheet), remarks.join("\n")].filter(Boolean).join("\n\n");
  return text || (sheet.name === "chartsheet" ? mark("chart") : "[This sheet is empty.]");
}

/** Empty rows and columns are left out, so the work follows the cells that exist. */
function tableOf(rows: Row[], sheet: XmlElement): string {
  if (rows.length === 0) return "";
  const used = [...new Set(new Set(rows.map(({ columns }) => columns)).values().flatMap((each) => each))]
    .sort((a, b) => a - b);
  const places = new Map(used.map((column, place) => [column, place]));
  const hidden = descendants(child(sheet, "cols"), "col").map(({ attributes }) => attributes)
    .filter(({ hidden, width }) => isTrue(hidden) || Number(width) === 0);
  const names = used.map((column) =>
    labelled(
      columnName(column),
      hidden.some(({ min, max }) => Number(min) <= column && column <= Number(max)),
    )
  );
  const lines = rows.map(({ label, line, columns }) => {
    if (columns.every((column, place) => column === used[place])) return tableRow([label, line]);
    const spread: string[] = [];
    line.split(CELL_GAP).forEach((text, at) => spread[places.get(columns[at])!] = text);
    return tableRow([label, ...Array.from(spread, (text) => text ?? "")]);
  });
  return `${tableHead(["", ...names])}\n${lines.join("\n")}`;
}

function drawingsOf(sheet: Part): string[] {
  const part = sheet.ofType("drawing");
  return descendants(part?.read(), "twoCellAnchor", "oneCellAnchor", "absoluteAnchor").map((anchor) => {
    const [column, row] = ["col", "row"].map((name) => Number(child(anchor, "from", name)?.text) + 1);
    return (column && row ? `At ${columnName(column)}${row}: ` : "") + drawingMarks(anchor, part!);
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
    return `At ${comment.attributes.ref}: ${mark("comment", (richText(text) || text?.text)?.trim())}`;
  });
}
