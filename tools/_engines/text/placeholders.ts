// Finds the remarks that a model writes in the place of text that it leaves out.
import { counted, shorten } from "#base/text/strings.ts";
import { countLineEnds, linesOf } from "./splice.ts";

const MAX_PLACEHOLDER_CHARS = 160;
const MAX_SUSPECTS = 200;
const MIN_LINES_LOST = 3;
/** Where this many lines go, and at least half of all, a doubtful remark counts as a placeholder too. */
const MANY_LINES = 10;

/** The start of a comment in some language, or of a remark in brackets. */
const OPENING = String.raw`(?:\/\/|#|\{?\/\*|<!--|--|;|%|\(|\[|（|\.\.\.|…)`;
const REMARKS = new RegExp(String.raw`^[ \t]*${OPENING}.{0,${MAX_PLACEHOLDER_CHARS}}$`, "gm");
const ELLIPSIS = /\.\.\.|…/;
const NAMES_THE_REST =
  /\b(rest|remain(ing|der|s)|existing|previous|original|other|same|more)\b|其[余他它]|剩[余下]|原有|现有/i;
const SAYS_IT_STAYS =
  /\b(unchanged|omitted|truncated|as before|the same|for brevity|goes here)\b|不变|省略|同上|不改/i;
const NAMES_OLD_CODE =
  /\b(rest|remaining|existing|previous|original|other|same) (\w+ )?(code|contents?|implementations?|logic|functions|methods|imports|tests|lines|styles)\b|(其[余他它]|剩[余下]|原有|现有)的?(代码|内容|逻辑|实现|方法|函数)/i;

/** A line that surely stands for text which was not written out, such as "// ... rest unchanged ...". */
function isPlaceholder(line: string): boolean {
  return [ELLIPSIS, NAMES_THE_REST, SAYS_IT_STAYS].filter((sign) => sign.test(line)).length >= 2 ||
    /\brest of (the )?(file|code|\w+ (code|here))\b|(此处|以下|代码)省略/i.test(line) ||
    /^(\/\/|#|\/\*|<!--) ?(\.\.\.|…) ?(\*\/|-->)?$/.test(line);
}

/** The placeholders, and the remarks such as "// f1 to f9 unchanged" that could also be true comments. */
function suspectsIn(text: string): string[] {
  return (text.match(REMARKS) ?? []).map((line) => line.trim()).filter((line) =>
    isPlaceholder(line) || SAYS_IT_STAYS.test(line) || NAMES_OLD_CODE.test(line)
  );
}

export function mayHoldPlaceholder(text: string): boolean {
  return suspectsIn(text).length > 0;
}

/** Says so if the new text has a placeholder where the old one had real lines. */
export function describeElision(before: string, after: string): string | undefined {
  if (countLineEnds(before) + 1 < MIN_LINES_LOST) return undefined;
  const suspects = suspectsIn(after).slice(0, MAX_SUSPECTS).filter((line) => !before.includes(line));
  if (suspects.length === 0) return undefined;
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const losesMost = oldLines.length - newLines.length >= Math.max(MANY_LINES, oldLines.length / 2);
  const placeholder = suspects.find(isPlaceholder) ?? (losesMost ? suspects[0] : undefined);
  const kept = new Set(newLines.map((line) => line.trim()));
  const lost = oldLines.filter((line) => !kept.has(line.trim())).length;
  if (!placeholder || lost < MIN_LINES_LOST || newLines.length >= oldLines.length) return undefined;
  return `${
    JSON.stringify(shorten(placeholder, 80))
  } looks like a placeholder. It would be written as it is, ` +
    `and ${lost} of the ${counted(oldLines.length, "old line")} would be gone.`;
}
