import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { pathField, withRole } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { catchUp, nameOf, namePaths } from "../_engines/history/mod.ts";
import { listPaths, renderChange } from "../_engines/text/mod.ts";
import { undoAsAsked } from "./_lib/history/undo_request.ts";
import { permanentField } from "./_lib/shared_fields.ts";

const PATHS_IN_RESULT = 100;
const CHANGES_NAMED = 8;

export default defineTool({
  name: "fs_undo",
  level: "L2",
  everyday: true,
  description: "Take back an edit, a command or a turn, in git and ignored files too, around later edits. " +
    "Repeat to go further back; undo an undo by its id to redo.",
  details: "Over MCP, the default is the newest change of this conversation. " +
    "An undo records what it overwrites or removes, so it can be undone too.",
  input: z.object({
    change_id: withRole("id", z.string()).optional().describe("Or a turn's. Default: the newest change"),
    turn: z.boolean().optional().describe("The latest turn"),
    to: z.string().min(1).optional().describe("Go back to this checkpoint"),
    paths: z.array(pathField("read")).min(1).optional().describe("Only these"),
    hunks: z.array(z.number().int().min(1)).min(1).optional().describe(
      "Only these of one file's diff, from 1",
    ),
    force: z.boolean().default(false).describe("Overwrite later edits of the same lines"),
    dry_run: withRole("dryRun", z.boolean().default(false).describe("Only list the paths")),
    permanent: permanentField,
  }),
  examples: [
    {},
    { turn: true },
    { change_id: "0mvjyx1k2", paths: ["src/cart.ts"], hunks: [2] },
    { to: "before-upgrade", paths: ["src"], dry_run: true },
  ],
  async run(args, ctx) {
    if ([args.change_id !== undefined, args.turn, args.to !== undefined].filter(Boolean).length > 1) {
      throw new ToolError("invalid_arguments", "Give a change, a turn or a checkpoint, not both.");
    }
    if (args.hunks && (args.paths?.length !== 1 || args.to !== undefined)) {
      const next = advice`Name it with ${{ args: { paths: ["FILE"] } }}; ${{
        tool: "fs_diff",
      }} shows its hunks.`;
      throw new ToolError("invalid_arguments", "Hunks are those of one file in a change or a turn.", next);
    }
    await catchUp(ctx);
    const { checkpoint, turn, undone, paths, merged, git, dropped, skipped, change_id } = await undoAsAsked(
      args,
      ctx,
    );
    if (dropped.length > 0 && !checkpoint) {
      const more = dropped.length > CHANGES_NAMED ? ` and ${dropped.length - CHANGES_NAMED} more` : "";
      const names = dropped.slice(0, CHANGES_NAMED).map(nameOf).join(", ") + more;
      ctx.warn(
        `It ${args.dry_run ? "would drop" : "dropped"} what later changes did to those files: ${names}.`,
      );
    }
    if (skipped.length > 0) {
      ctx.warn(`Not looked at, as the checkpoint does not hold it: ${namePaths(skipped, ctx)}.`);
    }
    return {
      undone: turn?.id ?? undone[0]?.id ?? null,
      ...checkpoint && { checkpoint_id: checkpoint.id },
      tool: (checkpoint ?? undone[0]).tool,
      label: turn || checkpoint ? undefined : undone[0].label || undefined,
      ...turn && { prompt: turn.prompt, change_count: undone.length },
      paths: paths.slice(0, PATHS_IN_RESULT),
      path_count: paths.length,
      ...merged.length > 0 && { merged: merged.slice(0, PATHS_IN_RESULT) },
      ...git.length > 0 && { git_changes: git.slice(0, PATHS_IN_RESULT) },
      ...dropped.length > 0 && { dropped: dropped.slice(0, PATHS_IN_RESULT).map(({ id }) => id) },
      ...args.dry_run && { dry_run: true },
      change_id,
    };
  },
  cli: { positionals: ["change_id"] },
  render(result, view) {
    const {
      undone,
      checkpoint_id,
      tool,
      label,
      prompt,
      change_count,
      paths,
      path_count,
      merged,
      git_changes,
      dry_run,
    } = result;
    if (!undone && path_count === 0 && !git_changes) {
      return `Nothing to take back to checkpoint ${checkpoint_id}.`;
    }
    const what = change_count
      ? `turn ${undone} (${JSON.stringify(prompt)}, ${counted(change_count, "change")})`
      : `${undone} (${label ?? tool})`;
    const action = undone
      ? `${dry_run ? "Would undo" : "Undid"} ${what}`
      : `${dry_run ? "Would go" : "Went"} back to checkpoint ${checkpoint_id}`;
    return [
      renderChange(`${action}: ${listPaths(paths, path_count, view) || "no files"}`, result, view),
      git_changes &&
      `${dry_run ? "Would take" : "Took"} back what had happened in git: ${
        git_changes.slice(0, CHANGES_NAMED).join(", ")
      }`,
      merged && `Later edits stay in ${listPaths(merged, merged.length, view)}.`,
    ].filter(Boolean).join("\n");
  },
});
