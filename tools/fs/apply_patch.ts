import * as z from "zod";
import { dryRunField, rare } from "../fields.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { Pacer } from "#base/async/waiting.ts";
import { transact } from "../_engines/transaction/mod.ts";
import { holdsEscapedBytes, paintDiff, renderChange } from "../_engines/text/mod.ts";
import { leftOutOf, parsePatch } from "./_lib/patch/parse.ts";
import { type PatchedFile, PatchPlanner } from "./_lib/patch/plan_patch.ts";
import { encodingField, forceField, permanentField } from "./_lib/shared_fields.ts";
import { noteWritten } from "./_lib/write_file.ts";

export default defineTool({
  name: "fs_apply_patch",
  level: "L2",
  everyday: true,
  description:
    "Apply a Codex patch (*** Begin Patch) or a unified diff, all or nothing. Hunks are found by their context.",
  details: "It adds, updates, deletes and renames files, and follows git's modes, copies and links. " +
    "A hunk that fits several places needs an anchor or a line number. Binary changes are refused.",
  input: z.object({
    patch: z.string().min(1),
    dry_run: dryRunField,
    encoding: rare(encodingField.describe("Of the patched files that have no BOM")),
    force: forceField,
    permanent: permanentField,
  }),
  examples: [{
    patch:
      "*** Begin Patch\n*** Update File: app.py\n@@ def main():\n-    run()\n+    run(fast=True)\n*** End Patch",
  }],
  async run({ patch, dry_run, encoding, force, permanent }, ctx) {
    const parsed = parsePatch(patch);
    // Over MCP a lone surrogate is half a character, not a byte from stdin.
    const keepsBytes = ctx.view.entrance === "cli" && holdsEscapedBytes(patch);
    const options = { encoding, force, keepsBytes, makesDiffs: dry_run, signal: ctx.signal };
    const { value: { files, planner }, change_id } = await transact(
      ctx,
      { permanent, dryRun: dry_run },
      async (plan) => {
        const planner = new PatchPlanner(parsed, plan, options, ctx);
        const pacer = new Pacer(ctx.signal);
        const files: PatchedFile[] = [];
        for (const file of parsed) {
          if (pacer.isOver) await pacer.pass();
          files.push(await planner.add(file));
        }
        await planner.finish();
        return { files, planner };
      },
    );
    planner.warnings.forEach(ctx.warn);
    for (const [path, bytes] of dry_run ? [] : planner.added) await noteWritten(path, bytes, ctx);
    const leftOut = leftOutOf(patch);
    if (leftOut) ctx.warn(leftOut);
    return { dry_run, file_count: files.length, change_id, files };
  },
  cli: { positionals: ["patch"], stdin: "patch", stdinKeepsBytes: true },
  render: (result, view) =>
    [
      renderChange(
        `${result.dry_run ? "Dry run: would change" : "Changed"} ${counted(result.file_count, "file")}`,
        result,
        view,
      ),
      ...result.files.flatMap(({ path, action, from, added_lines, removed_lines, diff }) => {
        const counts = added_lines + removed_lines > 0 ? ` (+${added_lines} -${removed_lines})` : "";
        const line = `${action} ${from ? `${view.path(from)} to ` : ""}${
          view.paint("path", view.path(path))
        }${counts}`;
        return diff ? [line, paintDiff(diff, view)] : line;
      }),
    ].join("\n"),
});
