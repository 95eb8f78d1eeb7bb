import { counted } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import { transact } from "../../_engines/transaction/transact.ts";
import { renderChange } from "../../_engines/text/change_text.ts";
import { diffOfSplices, SHORT_DIFF_LINES } from "../../_engines/text/diff.ts";
import { openTextFile, saveSplices } from "../../_engines/transaction/text_file.ts";
import { warnOfEdit, warnWithUndo } from "./accidents.ts";
import { linesOfMatches, Replacement, type ReplacementSpec, wrongCount } from "./replacement.ts";

export interface FileReplacement {
  path: string;
  replacements: number;
  change_id: string | null;
  diff: string;
}

/** Makes one replacement in one file. Finding nothing, or not `expected_count`, is an error. */
export async function replaceInFile(
  args: ReplacementSpec & { path: string; encoding: string; expected_count?: number; permanent: boolean },
  ctx: Context,
): Promise<FileReplacement> {
  const { path, expected_count, permanent } = args;
  const replacement = new Replacement(args);
  const { value, change_id } = await transact(ctx, { permanent, plansSlowly: args.regex }, async (plan) => {
    const file = await openTextFile(plan, path, args.encoding);
    const found = await replacement.findIn(file.raw, ctx.signal);
    if (found.count === 0 && expected_count !== 0) throw replacement.noMatch(file.shown, file);
    if (found.count !== (expected_count ?? found.count)) {
      throw wrongCount(found.count, expected_count!, `${file.shown}, ${linesOfMatches(file.raw, found)}`);
    }
    if (found.count > 0) await saveSplices(plan, file, found.splices, ctx.signal);
    return { file, found };
  });
  const { file, found } = value;
  if (replacement.dollarWarning) ctx.warn(replacement.dollarWarning);
  if (found.count > 1 && !args.regex && !args.count && expected_count === undefined) {
    const cause = `This changed ${found.count} places (${
      linesOfMatches(file.raw, found)
    }), and no count was given.`;
    warnWithUndo(ctx, cause, change_id);
  }
  if (found.count > 0) warnOfEdit(ctx, file, found.splices, change_id);
  return {
    path,
    replacements: found.count,
    change_id,
    diff: diffOfSplices(file.raw, found.splices, SHORT_DIFF_LINES),
  };
}

export function renderReplacement(result: FileReplacement, view: View): string {
  return renderChange(
    `${view.path(result.path)}: ${counted(result.replacements, "replacement")}`,
    result,
    view,
  );
}
