import * as z from "zod";
import { counted } from "#base/text/strings.ts";
import { dryRunField, pathField, rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { transact } from "../_engines/transaction/mod.ts";
import { renderNotReached } from "../_engines/search/mod.ts";
import { paintDiff, renderChange } from "../_engines/text/mod.ts";
import { languageField, patternField } from "./_lib/pattern_search.ts";
import { RewritePlanner } from "./_lib/plan_rewrite.ts";
import { sourceFields } from "./_lib/source_files.ts";

/** A symbol keeps it out of the JSON form. */
const WORD = Symbol();

const input = z.object({
  pattern: patternField,
  rewrite: z.string().describe("May use the pattern's $A and $$$A"),
  path: pathField("write").default("."),
  language: rare(languageField),
  expected_count: z.number().int().min(0).optional(),
  dry_run: dryRunField,
  ...sourceFields,
});

export default defineTool({
  name: "code_rewrite",
  level: "L2",
  description: "Rewrite every match of a code_search pattern, all or nothing.",
  details:
    "Matches inside what a metavariable captured are rewritten too. Parentheses are added where needed. Finding nothing is an error. " +
    "A match is left alone and named if the rewrite would drop a part that the pattern does not cover.",
  input,
  examples: [{
    pattern: "assertEqual($A, $B)",
    rewrite: "expect($A).toBe($B)",
    path: "tests",
    dry_run: true,
  }],
  async run(args, ctx) {
    const { path, dry_run } = args;
    const { value: { files, replacements, unreached, word }, change_id } = await transact(
      ctx,
      { dryRun: dry_run, plansSlowly: true },
      (plan) => new RewritePlanner(plan, args, ctx).run(),
    );
    const shown = ctx.page().reserve(unreached).take(files);
    const truncated = shown.length < files.length;
    return {
      path,
      dry_run,
      replacements,
      file_count: files.length,
      truncated,
      change_id,
      ...unreached,
      files: shown,
      [WORD]: word,
    };
  },
  cli: { positionals: ["pattern", "rewrite", "path"] },
  render(result, view) {
    const { dry_run, replacements, file_count, files } = result;
    const done = `${dry_run ? "Dry run: would rewrite" : "Rewrote"} ${
      counted(replacements, "match", "matches")
    }`;
    return [
      renderChange(`${done} in ${counted(file_count, "file")}`, result, view),
      ...renderNotReached(result, result[WORD], view),
      ...files.flatMap((file) => [
        `${view.paint("path", view.path(file.path))}: ${file.replacements}`,
        file.diff && paintDiff(file.diff, view),
      ]),
      file_count > files.length && `(${counted(file_count - files.length, "more file")})`,
    ].filter(Boolean).join("\n");
  },
});
