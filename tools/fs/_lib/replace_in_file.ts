import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import { openTextFile, transact } from "../../_engines/transaction/mod.ts";
import { diffOfSplices, encodingFor, renderChange, SHORT_DIFF_LINES } from "../../_engines/text/mod.ts";
import { saveEdit } from "./save_edit.ts";
import { quoteMatches, Replacement, type ReplacementSpec, wrongCount } from "./replacement.ts";

interface FileReplacementSpec extends ReplacementSpec {
  path: string;
  encoding?: string;
  expected_count?: number;
  /** Several matches are refused. */
  mustBeUnique?: boolean;
  permanent: boolean;
}

export interface FileReplacement {
  path: string;
  replacements: number;
  change_id: string | null;
  diff: string;
}

/** Makes one replacement in one file. Finding nothing, or not `expected_count`, is an error. */
export async function replaceInFile(
  args: FileReplacementSpec,
  ctx: Context,
): Promise<FileReplacement> {
  const { path, expected_count, permanent } = args;
  const replacement = new Replacement(args);
  const { value, change_id } = await transact(ctx, { permanent, plansSlowly: args.regex }, async (plan) => {
    const file = await openTextFile(plan, path, encodingFor(path, ctx, args.encoding));
    const found = await replacement.findIn(file.raw, ctx.signal);
    if (found.count === 0 && expected_count !== 0) throw replacement.noMatch(file.shown, file);
    if (found.count !== (expected_count ?? found.count)) {
      throw wrongCount(found.count, expected_count!, quoteMatches(file, found));
    }
    if (found.count > 1 && args.mustBeUnique) {
      throw new ToolError(
        "conflict",
        `Found ${found.count} matches, and no count was given: ${quoteMatches(file, found)}`,
        advice`Nothing was changed. Add surrounding text to pick one, or pass ${{
          args: { count: 0 },
        }} for all.`,
      );
    }
    if (found.count > 0) await saveEdit(plan, file, found.splices, args.force, ctx);
    return { file, found };
  });
  const { file, found } = value;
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
