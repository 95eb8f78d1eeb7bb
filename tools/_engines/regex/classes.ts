// Python's character classes, spelled out in the syntax that JavaScript, ripgrep and PCRE2 share.

export type RegexDialect = "js" | "ripgrep";

type CodePointRange = [from: number, to: number];

/** A range, or one of the letters `dDsSwW`. */
export type SetMember = CodePointRange | string;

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
function literal(code: number, dialect: RegexDialect): string {
  const char = String.fromCodePoint(code);
  return /\w/.test(char) ? char : `\\${dialect === "js" ? "u" : "x"}{${code.toString(16)}}`;
}

function spell(ranges: CodePointRange[], dialect: RegexDialect): string {
  return ranges.map(([from, to]) => literal(from, dialect) + (to > from ? `-${literal(to, dialect)}` : ""))
    .join("");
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

/** Python takes the Turkish İ and ı for cases of i, and the other engines do not. */
const KINDS_OF_I: CodePointRange[] = [[0x49, 0x49], [0x69, 0x69], [0x130, 0x131]];

/** The letters that match a range with case ignored, where the engine is not asked or does not know. */
function otherCases([from, to]: CodePointRange, ascii: boolean): CodePointRange[] {
  if (!ascii) return KINDS_OF_I.some(([first, last]) => from <= last && first <= to) ? KINDS_OF_I : [];
  return [[0x41, 0x20], [0x61, -0x20]]
    .map(([a, shift]): CodePointRange => [Math.max(from, a) + shift, Math.min(to, a + 25) + shift])
    .filter(([first, last]) => first <= last);
}

/** A pattern that matches one character: one of the members or, when negated, any other. */
export function characterSet(
  members: SetMember[],
  negated: boolean,
  { dialect, ascii, ignoreCase }: { dialect: RegexDialect; ascii: boolean; ignoreCase: boolean },
): string {
  const ranges = members.filter((member) => typeof member !== "string")
    .flatMap((range) => [range, ...ignoreCase ? otherCases(range, ascii) : []]);
  const letters = members.filter((member) => typeof member === "string");
  if (!negated && letters.length === 0 && ranges.length === 1 && ranges[0][0] === ranges[0][1]) {
    return literal(ranges[0][0], dialect);
  }
  // One of the marks in \W folds to the Greek letter iota, so with case ignored it is spelled as "not \w".
  const hasNonWord = ignoreCase && !ascii && letters.includes("W");
  const body = spell(ranges, dialect) +
    letters.map((letter) => hasNonWord && letter === "W" ? "" : classBody(letter, ascii, dialect)).join("");
  if (!hasNonWord) return `[${negated ? "^" : ""}${body}]`;
  const word = classBody("w", false, dialect);
  if (!body) return `[${negated ? "" : "^"}${word}]`;
  return negated ? `(?:(?![${body}])[${word}])` : `(?:[${body}]|[^${word}])`;
}
