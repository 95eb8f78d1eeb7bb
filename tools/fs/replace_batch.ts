import * as z from "zod";
import { ToolError, toToolError } from "#base/errors.ts";
import { dryRunField, pathField, rare } from "../fields.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool, type View } from "../tool.ts";
import { BatchEdit, type BatchSpec } from "./_lib/batch_edit.ts";
import { transact } from "../_engines/transaction/mod.ts";
import { paintDiff, renderChange } from "../_engines/text/mod.ts";
import { selectionFields } from "../_engines/search/mod.ts";
import { encodingField, expectedCountField, forceField, permanentField } from "./_lib/shared_fields.ts";

const oneEdit = z.object({
  path: pathField("write").optional(),
  old: z.string().min(1),
  new: z.string(),
  regex: z.boolean().optional(),
  flags: rare(z.string().optional()),
  whole_word: rare(z.boolean().optional()),
  pattern: rare(z.string().optional()),
  expected_count: z.number().int().min(0).optional(),
  encoding: rare(z.string().optional()),
});

const input = z.object({
  path: pathField("write", "A folder or a file").default("."),
  old: z.string().min(1).optional(),
  new: z.string().optional(),
  regex: z.boolean().default(false).describe("Python dialect; groups are \\1"),
  flags: z.string().default("").describe("Any of imsxa"),
  whole_word: z.boolean().default(false),
  ...selectionFields,
  expected_count: expectedCountField,
  encoding: rare(encodingField),
  edits: z.array(oneEdit).min(1).optional().describe("Instead of old and new: several edits, made in order"),
  dry_run: dryRunField,
  diff: rare(z.boolean().default(false).describe("Give the change as a patch that git apply takes")),
  force: forceField,
  permanent: permanentField,
}).refine(
  (args) =>
    args.edits
      ? args.old === undefined && args.new === undefined
      : args.old !== undefined && args.new !== undefined,
  "Pass old and new, or edits.",
).refine(
  (args) => !args.edits || args.expected_count === undefined,
  "With edits, put expected_count into each edit.",
);

/** The error may quote the result of earlier edits, so it must say that those were not made either. */
function inEdit(error: unknown, index: number, total: number): ToolError {
  const { code, message, next } = toToolError(error);
  return new ToolError(code, `Edit ${index + 1} of ${total} failed, so none was made. ${message}`, next);
}

interface Summary {
  dry_run: boolean;
  replacements: number;
  file_count: number;
  skipped_count: number;
  skipped: { reason: string }[];
  change_id: string | null;
}

function renderSummary(result: Summary, view: View): string {
  const { dry_run, replacements, file_count, skipped, skipped_count } = result;
  const done = `${dry_run ? "Dry run: would make" : "Made"} ${counted(replacements, "replacement")} in ${
    counted(file_count, "file")
  }`;
  return [
    renderChange(done, result, view),
    ...skipped.map(({ reason }) => `Skipped: ${reason}`),
    skipped_count > skipped.length && `(${skipped_count - skipped.length} more skipped)`,
  ].filter(Boolean).join("\n");
}

export default defineTool({
  name: "fs_replace_batch",
  level: "L2",
  description:
    "Replace across a folder, or make a list of edits, all or nothing. Selects files as fs_search_text does.",
  details:
    "An edit that matches nothing fails the whole call. An edit takes what it leaves out from the call's own arguments. " +
    "A matching file in a folder that cannot be edited safely is skipped and named.",
  input,
  examples: [
    { old: "getUser", new: "fetchUser", path: "src", whole_word: true, dry_run: true },
    {
      edits: [{ path: "a.py", old: "x = 1", new: "x = 2" }, {
        path: "b.py",
        old: "import x",
        new: "import y",
      }],
    },
  ],
  async run({ edits, dry_run, diff, permanent, ...shared }, ctx) {
    const page = ctx.page();
    const { value: { batch, patch }, change_id } = await transact(
      ctx,
      { permanent, dryRun: dry_run, plansSlowly: true },
      async (plan) => {
        const batch = new BatchEdit(plan, dry_run && !diff ? page.room : 0, ctx);
        for (const [index, edit] of (edits ?? [{}]).entries()) {
          await batch.add({ ...shared, ...edit } as BatchSpec).catch((error) =>
            Promise.reject(edits && edits.length > 1 ? inEdit(error, index, edits.length) : error)
          );
        }
        const patch = diff
          ? await (await import("./_lib/batch_patch.ts")).patchOfEdits(plan, ctx)
          : undefined;
        if (patch && page.isBounded && page.costOf(patch) > page.room) {
          const next = "Nothing was changed. Narrow path, or run it on the command line.";
          throw new ToolError("too_large", "The patch does not fit into one reply.", next);
        }
        return { batch, patch };
      },
    );
    const files = [...batch.files.values()];
    const isJson = ctx.settings.format === "json";
    const skipped = [...batch.skipped].map(([path, reason]) => ({ path, reason }));
    const shownSkipped = ctx.page(1 / 3).take(skipped);
    const shownFiles = page.reserve(shownSkipped).take(
      files,
      (file) => isJson ? file : `${ctx.view.path(file.path)}: 000\n${file.diff ?? ""}`,
    );
    return {
      path: shared.path,
      dry_run,
      replacements: files.reduce((sum, file) => sum + file.replacements, 0),
      file_count: files.length,
      skipped_count: skipped.length,
      truncated: shownFiles.length < files.length || shownSkipped.length < skipped.length,
      change_id,
      files: shownFiles,
      skipped: shownSkipped,
      patch,
    };
  },
  cli: { positionals: ["old", "new", "path"] },
  render: (result, view) =>
    result.patch ?? [
      renderSummary(result, view),
      ...result.files.flatMap((
        { path, replacements, diff },
      ) => [`${view.paint("path", view.path(path))}: ${replacements}`, diff && paintDiff(diff, view)]),
      result.file_count > result.files.length &&
      `(${counted(result.file_count - result.files.length, "more file")})`,
    ].filter(Boolean).join("\n"),
  // On the CLI, stdout then holds nothing but the patch.
  notes: (result, view) => result.patch === undefined ? [] : [renderSummary(result, view)],
});
