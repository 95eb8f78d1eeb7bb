// Edits that go through as asked, but are likely not what the caller meant.
import { dirname } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { counted, shorten } from "#base/text/strings.ts";
import { describeLookAlike } from "../../../policy/look_alike.ts";
import type { PathPolicy } from "../../../policy/paths.ts";
import type { Context } from "../../tool.ts";
import { invalidBytesWarning, type TextFile } from "../../_engines/transaction/text_file.ts";
import { withUndoAdvice } from "../../_engines/text/change_text.ts";
import { linesOf, type RawSplice } from "../../_engines/text/splice.ts";

const MAX_PLACEHOLDER_CHARS = 160;
const MAX_SPLICES_REVIEWED = 200;
const MIN_LINES_LOST = 3;

/** The start of a comment in some language, or of a remark in brackets. */
const OPENING = String.raw`(?:\/\/|#|\{?\/\*|<!--|--|;|%|\(|\[|（|\.\.\.|…)`;
const REMARKS = new RegExp(String.raw`^[ \t]*${OPENING}.{0,${MAX_PLACEHOLDER_CHARS}}$`, "gm");
const ELLIPSIS = /\.\.\.|…/;
const NAMES_THE_REST =
  /\b(rest|remain(ing|der|s)|existing|previous|original|other|same|more)\b|其[余他它]|剩[余下]|原有|现有/i;
const SAYS_IT_STAYS =
  /\b(unchanged|omitted|truncated|as before|the same|for brevity|goes here)\b|不变|省略|同上|不改/i;

/** The lines that stand for text which was not written out, such as "// ... rest unchanged ...". */
function placeholdersIn(text: string): string[] {
  return (text.match(REMARKS) ?? []).map((line) => line.trim()).filter((line) =>
    [ELLIPSIS, NAMES_THE_REST, SAYS_IT_STAYS].filter((sign) => sign.test(line)).length >= 2 ||
    /\brest of (the )?(file|code|\w+ (code|here))\b|(此处|以下|代码)省略/i.test(line) ||
    /^(\/\/|#|\/\*|<!--) ?(\.\.\.|…) ?(\*\/|-->)?$/.test(line)
  );
}

export function holdsPlaceholder(text: string): boolean {
  return placeholdersIn(text).length > 0;
}

/** Says so if the new text has a placeholder where the old one had real lines. */
export function describeElision(before: string, after: string): string | undefined {
  const placeholder = placeholdersIn(after).slice(0, 20).find((line) => !before.includes(line));
  if (placeholder === undefined) return undefined;
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const kept = new Set(newLines.map((line) => line.trim()));
  const lost = oldLines.filter((line) => !kept.has(line.trim())).length;
  if (lost < MIN_LINES_LOST || newLines.length >= oldLines.length) return undefined;
  return `${
    JSON.stringify(shorten(placeholder, 80))
  } looks like a placeholder, but it was written as it is, ` +
    `and ${lost} of the ${counted(oldLines.length, "old line")} are gone.`;
}

/** Says so if a path that is about to be made, or the first new folder above it, looks just like one that exists. */
export function describeTwin(path: string, paths: PathPolicy): string | undefined {
  while (dirname(path) !== path && !lstat(dirname(path))) path = dirname(path);
  const lookAlike = describeLookAlike(path, paths);
  return lookAlike && `${paths.show(path)} is new, although ${lookAlike}`;
}

export function warnWithUndo(ctx: Context, doubt: string, changeId: string | null): void {
  ctx.warn(withUndoAdvice(doubt, changeId, ctx.view));
}

/** What looks like an accident in these splices. */
export function doubtsAbout(file: TextFile, splices: Iterable<RawSplice>): string[] {
  const elision = Iterator.from(splices).take(MAX_SPLICES_REVIEWED)
    .map(({ start, end, text }) => describeElision(file.raw.slice(start, end), text)).find(Boolean);
  return [invalidBytesWarning(file), elision && `In ${file.shown}, ${elision}`].filter((doubt) =>
    doubt !== undefined
  );
}

export function warnOfEdit(
  ctx: Context,
  file: TextFile,
  splices: Iterable<RawSplice>,
  changeId: string | null,
): void {
  for (const doubt of doubtsAbout(file, splices)) warnWithUndo(ctx, doubt, changeId);
}
