/** Rows as a Markdown table whose first row is its head. */
export function markdownTable(rows: string[][]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replace(/\r?\n/g, "<br>")).join(" | ")} |`;
  const [head = [], ...body] = rows;
  return [
    line(Array.from({ length: width }, (_, column) => head[column] ?? "")),
    `|${"---|".repeat(width)}`,
    ...body.map(line),
  ].join("\n");
}
