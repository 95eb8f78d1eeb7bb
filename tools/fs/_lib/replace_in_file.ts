import { counted } from "../../../policy/_base/text.ts";
import type { Context, View } from "../../tool.ts";
import { transact } from "../../_engines/change/transact.ts";
import { renderChange } from "../../_engines/text/change_text.ts";
import { diffOf, SHORT_DIFF_LINES } from "../../_engines/text/diff.ts";
import { linesOfSplices, Replacement, type ReplacementSpec, wrongCount } from "./replacement.ts";
import { openTextFile, saveTextFile } from "../../_engines/change/text_file.ts";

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
    const { raw, splices } = await replacement.applyTo(file.raw, ctx.signal);
    if (splices.length === 0 && expected_count !== 0) throw replacement.noMatch(file.shown, file.raw);
    if (splices.length !== (expected_count ?? splices.length)) {
      throw wrongCount(
        splices.length,
        expected_count!,
        `${file.shown}, ${linesOfSplices(file.raw, splices)}`,
      );
    }
    if (splices.length > 0) await saveTextFile(plan, file, raw);
    return { replacements: splices.length, before: file.raw, after: raw };
  });
  if (replacement.dollarWarning) ctx.warn(replacement.dollarWarning);
  return {
    path,
    replacements: value.replacements,
    change_id,
    diff: diffOf(value.before, value.after, SHORT_DIFF_LINES),
  };
}

export function renderReplacement(result: FileReplacement, view: View): string {
  return renderChange(
    `${view.path(result.path)}: ${counted(result.replacements, "replacement")}`,
    result,
    view,
  );
}
