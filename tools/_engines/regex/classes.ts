// Python's character classes, spelled out in the syntax that JavaScript, ripgrep and PCRE2 share.

export type RegexDialect = "js" | "ripgrep";

type CodePointRange = [from: number, to: number];

const ASCII_RANGES: Record<string, CodePointRange[]> = {
  d: [[0x30, 0x39]],
  s: [[0x09, 0x0d], [0x20, 0x20]],
  w: [[0x30, 0x39], [0x41, 0x5a], [0x5f, 0x5f], [0x61, 0x7a]],
};

const UNICODE_SPACE: CodePointRange[] = [
  [0x09, 0x0d],
  [0x1c, 0x20],
  [0x85, 0x85],
  [0xa0, 0xa0],
  [0x1680, 0x1680],
  [0x2000, 0x200a],
  [0x2028, 0x2029],
  [0x202f, 0x202f],
  [0x205f, 0x205f],
  [0x3000, 0x3000],
];

/** The connector punctuation other than the underscore, which alone is part of a word. */
const OTHER_CONNECTORS: CodePointRange[] = [[0x203f, 0x2040], [0x2054, 0x2054], [0xfe33, 0xfe34], [
  0xfe4d,
  0xfe4f,
], [
  0xff3f,
  0xff3f,
]];

/** A pattern that matches this one character, inside brackets or outside. */
export function literal(code: number, dialect: RegexDialect): string {
  const char = String.fromCodePoint(code);
  return /\w/.test(char) ? char : `\\${dialect === "js" ? "u" : "x"}{${code.toString(16)}}`;
}

function spell(ranges: CodePointRange[], dialect: RegexDialect): string {
  return ranges.map(([from, to]) => `${literal(from, dialect)}-${literal(to, dialect)}`).join("");
}

function complement(ranges: CodePointRange[]): CodePointRange[] {
  return [[-1, -1], ...ranges].map(([, to], index) => [to + 1, (ranges[index]?.[0] ?? 0x110000) - 1]);
}

/** What goes between brackets for one of the letters `dDsSwW`. */
export function classBody(letter: string, ascii: boolean, dialect: RegexDialect): string {
  const kind = letter.toLowerCase();
  const isNegated = letter !== kind;
  const ranges = ascii ? ASCII_RANGES[kind] : kind === "s" ? UNICODE_SPACE : undefined;
  if (ranges) return spell(isNegated ? complement(ranges) : ranges, dialect);
  if (kind === "d") return isNegated ? "\\P{Nd}" : "\\p{Nd}";
  if (!isNegated) return "\\p{L}\\p{N}_";
  const categories = ["M", "S", "Z", "C", "Pd", "Ps", "Pe", "Pi", "Pf", "Po"];
  return categories.map((name) => `\\p{${name}}`).join("") + spell(OTHER_CONNECTORS, dialect);
}
