import readWorkbook from "read-excel-file/universal";
import { ToolError } from "#base/errors.ts";
import type { Extract, ExtractRequest } from "./extract.ts";
import { packParts, unpackParts } from "./office_parts.ts";
import { durationStyles, withSpecialCellsAsText } from "./special_cells.ts";
import { markdownTable } from "./table.ts";

export async function extractWorkbook(bytes: Uint8Array, { shown, sheet }: ExtractRequest): Promise<Extract> {
  const stored = unpackParts(bytes);
  const durations = durationStyles(stored.get("xl/styles.xml"));
  const warnings = stored.keys().some((name) => /^xl\/comments/.test(name))
    ? ["Its comments are left out."]
    : [];
  const amended = packParts(
    stored,
    (xml, name) => name.startsWith("xl/worksheets/") ? withSpecialCellsAsText(xml, durations) : xml,
  );
  // A large workbook needs the memory.
  stored.clear();
  const all = await readWorkbook(new Blob([amended as BlobPart]));
  const sheets = all.map((each) => each.sheet);
  // As in Excel, a sheet's name has no case.
  const chosen = all.filter((each) =>
    sheet === undefined || each.sheet.toLowerCase() === sheet.toLowerCase()
  );
  if (sheet !== undefined && chosen.length === 0) {
    throw new ToolError(
      "not_found",
      `${shown} has no sheet "${sheet}".`,
      `Its sheets are ${sheets.join(", ")}.`,
    );
  }
  const parts = chosen.map(({ sheet, data }) => ({ text: `--- Sheet ${sheet} ---\n${tableOf(data)}` }));
  return { kind: "xlsx", parts, sheets, warnings };
}

/** With column letters and row numbers, so that a cell can be named. Empty rows are left out. */
function tableOf(data: unknown[][]): string {
  const rows = data.flatMap((cells, index) => {
    const filled = cells.slice(0, cells.findLastIndex((cell) => cell !== null) + 1);
    return filled.length > 0 ? [[`${index + 1}`, ...filled.map(textOf)]] : [];
  });
  if (rows.length === 0) return "[This sheet is empty.]";
  return markdownTable([["", ...data[0].map((_, column) => columnName(column))], ...rows]);
}

function columnName(index: number): string {
  return (index < 26 ? "" : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + index % 26);
}

function textOf(cell: unknown): string {
  // Excel keeps 15 digits; the rest is the noise of binary fractions.
  if (typeof cell === "number") return String(Number(cell.toPrecision(15)));
  if (!(cell instanceof Date)) return String(cell ?? "");
  const [day, time] = new Date(Math.round(cell.getTime() / 1000) * 1000).toISOString().split(/[T.]/);
  // Excel counts days from the end of 1899, and stores a time of day as a date on day zero.
  if (day < "1900") return time;
  return time === "00:00:00" ? day : `${day} ${time}`;
}
