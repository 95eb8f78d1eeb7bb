import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { printableLine } from "../_engines/ask/printable.ts";
import { padToWidth, widest } from "./_lib/width.ts";

/** One very long cell overflows its own row, instead of widening every other. */
const MAX_COLUMN_WIDTH = 80;
const NUMBER = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;

type Row = Record<string, unknown>;

export default defineTool({
  name: "ui_table",
  level: "L1",
  description: "Format rows as an aligned Markdown table, sorted and cut if asked.",
  details: "Numbers sort by value, also when written as text, and before other text. Empty cells come last " +
    "either way. `row_count` counts the rows returned, and `total_rows` those given.",
  input: z.object({
    columns: z.array(z.string()).min(1),
    rows: z.array(z.union([z.record(z.string(), z.unknown()), z.array(z.unknown())])),
    sort_by: z.string().optional(),
    descending: z.boolean().default(false),
    limit: z.number().int().min(0).optional(),
  }),
  examples: [{ columns: ["city", "people"], rows: [["上海", 24.9], ["Oslo", 0.7]], sort_by: "people" }],
  run({ columns, rows: given, sort_by, descending, limit }, ctx) {
    const repeated = columns.find((column, index) => columns.indexOf(column) !== index);
    if (repeated !== undefined) {
      throw new ToolError(
        "invalid_arguments",
        `Two columns are named "${repeated}".`,
        "Give each its own name.",
      );
    }
    const long = given.findIndex((row) => Array.isArray(row) && row.length > columns.length);
    if (long >= 0) ctx.warn(`rows[${long}] has more cells than there are columns; the rest are left out.`);
    const named = given.map((row) => Array.isArray(row) ? toRow(columns, (_, index) => row[index]) : row);
    if (sort_by) sortRows(named, sort_by, descending, columns);
    const rows = named.slice(0, limit || undefined).map((row) =>
      toRow(columns, (column) => cellOf(row, column))
    );
    return { type: "table", columns, row_count: rows.length, total_rows: given.length, rows };
  },
  cli: { positionals: ["columns"], stdin: "rows" },
  render({ columns, rows }, view) {
    const blocks = columns.map((column) => {
      const values = rows.map((row) => row[column]);
      const side = values.some(isNumber) && values.every((each) => isNumber(each) || isEmpty(each))
        ? "right"
        : "left";
      const texts = [column, ...values].map((value) => printableLine(asText(value)).replaceAll("|", "\\|"));
      const width = Math.min(MAX_COLUMN_WIDTH, Math.max(3, widest(texts)));
      const [head, ...cells] = texts.map((text) => padToWidth(text, width, side));
      const rule = side === "right" ? `${"-".repeat(width - 1)}:` : "-".repeat(width);
      return [view.paint("strong", head), view.paint("faint", rule), ...cells];
    });
    return blocks[0].map((_, line) => `| ${blocks.map((block) => block[line]).join(" | ")} |`).join("\n");
  },
  notes: ({ row_count, total_rows }) =>
    row_count < total_rows ? [`The first ${row_count} of ${counted(total_rows, "row")}.`] : [],
});

function toRow(columns: string[], pick: (column: string, index: number) => unknown): Row {
  return Object.fromEntries(columns.map((column, index) => [column, pick(column, index) ?? null]));
}

function cellOf(row: Row, column: string): unknown {
  return Object.hasOwn(row, column) ? row[column] : null;
}

function isEmpty(value: unknown): boolean {
  return value === null || value === "";
}

function isNumber(value: unknown): boolean {
  return typeof value === "number" || (typeof value === "string" && NUMBER.test(value));
}

function asText(value: unknown): string {
  return value === null ? "" : typeof value === "string" ? value : JSON.stringify(value);
}

function sortRows(rows: Row[], key: string, descending: boolean, columns: string[]): void {
  if (!columns.includes(key) && !rows.some((row) => Object.hasOwn(row, key))) {
    const next = `${didYouMean(key, columns)}Columns: ${columns.join(", ")}.`;
    throw new ToolError("invalid_arguments", `There is no column "${key}" to sort by.`, next);
  }
  // A fixed locale, so that every machine gives the same order.
  const collator = new Intl.Collator("en", { numeric: true });
  const compare = (one: unknown, other: unknown): number => {
    if (isNumber(one) !== isNumber(other)) return isNumber(one) ? -1 : 1;
    return isNumber(one) ? Number(one) - Number(other) : collator.compare(asText(one), asText(other));
  };
  rows.sort((first, second) => {
    const [one, other] = [cellOf(first, key), cellOf(second, key)];
    if (isEmpty(one) || isEmpty(other)) return Number(isEmpty(one)) - Number(isEmpty(other));
    return descending ? compare(other, one) : compare(one, other);
  });
}
