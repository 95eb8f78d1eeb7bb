// How every format spells tables, and the looks that change what a text means.

/** A piece of text with one look. */
export interface Span {
  text: string;
  /** The address that it links to. */
  link?: string;
  /** A tracked change. */
  change?: "inserted" | "deleted";
  isHidden?: boolean;
  isStruck?: boolean;
  script?: "sup" | "sub";
}

export type Look = Omit<Span, "text">;

/** Office's names for raised and lowered text. */
export const SCRIPTS: Record<string, Span["script"]> = { superscript: "sup", subscript: "sub" };

/** Stands for what is not plain text, as in `[picture: A map]`. */
export function bracketed(kind: string, detail?: string): string {
  return detail ? `[${kind}: ${detail}]` : `[${kind}]`;
}

/** From the outermost to the innermost. */
const SPELLINGS: [keyof Look, (text: string, look: Look) => string][] = [
  ["change", (text, { change }) => bracketed(change!, text)],
  ["isHidden", (text) => bracketed("hidden", text)],
  ["link", (text, { link }) => `[${text}](${link})`],
  ["isStruck", (text) => `~~${text}~~`],
  ["script", (text, { script }) => `<${script}>${text}</${script}>`],
];

/** Joins the spans. Neighbours that share a look are marked together, as programs split text at will. */
export function spell(spans: Span[], depth = 0): string {
  if (depth === SPELLINGS.length) return spans.map(({ text }) => text).join("");
  const [key, wrap] = SPELLINGS[depth];
  const groups: Span[][] = [];
  for (const span of spans) {
    const last = groups.at(-1);
    if (last && (last[0][key] || false) === (span[key] || false)) last.push(span);
    else if (span.text) groups.push([span]);
  }
  return groups.map((group) => {
    const text = spell(group, depth + 1);
    const core = text.trim();
    // Markdown wants the spaces outside its marks.
    return group[0][key] && core ? text.replace(core, () => wrap(core, group[0])) : text;
  }).join("");
}

export function tableCell(text: string): string {
  return /[|\r\n]/.test(text) ? text.replaceAll("|", "\\|").replace(/\r\n?|\n/g, "<br>") : text;
}

/** `cells` have been through `tableCell`. */
export function tableRow(cells: string[]): string {
  return `| ${cells.join(" | ")} |`;
}

/** The first row of a table, and the rule under it. */
export function tableHead(cells: string[], width = cells.length): string {
  return `${tableRow(Array.from({ length: width }, (_, column) => cells[column] ?? ""))}\n|${
    "---|".repeat(width)
  }`;
}
