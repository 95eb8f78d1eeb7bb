// ripgrep lets PCRE2 see the end of each line, so a pattern has to be made unable to match it. PCRE2's own
// subtraction of sets fails to compile beside a look-behind, which is why the members are rewritten here.

/** In a pattern from `translate`: a set, or a CR or LF outside one. Brackets never nest there. */
const SET_OR_LINE_BREAK = /\[[^\]]*\]|\\x\{[ad]\}/g;
/** The members of a set that can hold a CR or LF: two properties, and what starts at or below U+000D. */
const LOW_MEMBER = /\\P\{Nd\}|\\p\{C\}|\\x\{([\da-d])\}(?:-(\\x\{[\da-f]+\}|\w))?/g;

const OTHER_CONTROLS = String.raw`\x{0}-\x{9}\x{b}\x{c}\x{e}-\x{1f}\x{7f}-\x{9f}\p{Cf}\p{Cn}\p{Co}`;
const NON_DIGITS = String.raw`\p{L}\p{M}\p{Nl}\p{No}\p{P}\p{S}\p{Z}${OTHER_CONTROLS}`;
const NOTHING = String.raw`[^\s\S]`;

function withoutLineBreaks(member: string, first: string | undefined, last = member): string {
  if (first === undefined) return member === "\\p{C}" ? OTHER_CONTROLS : NON_DIGITS;
  const [from, to] = [
    parseInt(first, 16),
    last.length === 1 ? last.charCodeAt(0) : parseInt(last.slice(3), 16),
  ];
  return [[from, Math.min(to, 0x9)], [Math.max(from, 0xb), Math.min(to, 0xc)], [0xe, to]]
    .filter(([low, high]) => low <= high)
    .map(([low, high]) => `\\x{${low.toString(16)}}-\\x{${high.toString(16)}}`).join("");
}

/** The pattern with CR and LF taken out of all that it can match. Nor can an empty match follow them. */
export function withinOneLine(source: string): string {
  const confined = source.replace(SET_OR_LINE_BREAK, (part) => {
    if (part.startsWith("[^")) return `${part.slice(0, -1)}\\r\\n]`;
    const members = (part[0] === "[" ? part.slice(1, -1) : part).replace(LOW_MEMBER, withoutLineBreaks);
    return members === "" ? NOTHING : `[${members}]`;
  });
  return String.raw`(?:${confined})(?!(?<=\n)\z|(?<=\r)\n)`;
}

/** Whether a part of the pattern can match nothing but a line break. */
export function asksForLineBreak(source: string): boolean {
  return withinOneLine(source).includes(NOTHING);
}
