import { takeChars } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import type { OutlineLine } from "./outline.ts";

const MAX_LINE = 2000;
const MAX_INDENT = 12;
const REF = / \[(f\d+)?e\d+\]/g;

/** The lines that hold the text outside their refs, in any letter case, each under the lines that it is nested in. */
export function filterLines(lines: OutlineLine[], filter: string): { lines: OutlineLine[]; matches: number } {
  const wanted = filter.toLowerCase();
  const kept = new Set<OutlineLine>();
  let context: OutlineLine[] = [];
  let matches = 0;
  for (const line of lines) {
    context = context.filter(({ depth, isHeader }) =>
      depth < line.depth || (isHeader && depth === line.depth && !line.isHeader)
    );
    context.push(line);
    if (!line.text.replace(REF, "").toLowerCase().includes(wanted)) continue;
    matches++;
    for (const each of context) kept.add(each);
  }
  return { lines: [...kept], matches };
}

/** Indents the lines, and folds long ones so that any line fits a reply. */
export function layOut(lines: OutlineLine[], room: number): string[] {
  const width = Math.max(20, Math.min(MAX_LINE, Math.floor(room / 8)));
  return lines.flatMap(({ depth, text }) => {
    const pieces = [];
    for (let rest = text; rest !== "";) {
      const piece = takeChars(rest, width);
      pieces.push(" ".repeat(Math.min(depth, MAX_INDENT)) + piece);
      rest = rest.slice(piece.length);
    }
    return pieces;
  });
}

/** As many items, from the first, as fit one reply in its format. At least one does. */
export function fitting<Item>(items: Item[], render: (item: Item) => string, ctx: Context): Item[] {
  return ctx.page().take(items, (item) => ctx.settings.format === "json" ? item : render(item));
}
