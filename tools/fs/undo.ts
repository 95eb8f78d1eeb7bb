import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { type Context, defineTool } from "../tool.ts";
import type { HistoryEntry } from "../_engines/history/entries.ts";
import type { Plan } from "../_engines/transaction/plan.ts";
import { withStore } from "../_engines/history/snapshots/recording.ts";
import { transact } from "../_engines/transaction/transact.ts";
import { listPaths, renderChange } from "../_engines/text/change_text.ts";
import { changeById, checkpointBy, latestToUndo } from "./_lib/history/choose.ts";
import { Selection } from "./_lib/history/selection.ts";
import { planReturnToCheckpoint, planUndoOfCommand, planUndoOfEdit } from "./_lib/history/take_back.ts";
import { inWorkspace, openHistory } from "./_lib/history/workspace.ts";
import { permanentField } from "./_lib/shared_fields.ts";
import { pathField, withRole } from "../fields.ts";

const PATHS_IN_RESULT = 100;

function notYetUndone(id: string, ctx: Context): HistoryEntry {
  const entry = changeById(id, "to", ctx);
  if (!entry.undoneBy) return entry;
  throw new ToolError("conflict", `Change ${id} is already undone.`, `To redo it, undo ${entry.undoneBy}.`);
}

export default defineTool({
  name: "fs_undo",
  level: "L2",
  everyday: true,
  description:
    "Take back an edit or a command's changes, byte for byte. Repeat to go further back; undo an undo by its id to redo.",
  details: "A command's changes are undone only by their id. " +
    "An undo records what it overwrites or removes, so it can be undone too.",
  input: z.object({
    change_id: withRole("id", z.string()).optional().describe("Default: the latest edit not yet undone"),
    to: z.string().min(1).optional().describe("Go back to this checkpoint"),
    paths: z.array(pathField("read")).min(1).optional().describe("Only these"),
    force: z.boolean().default(false).describe("Even if the files have changed since"),
    dry_run: z.boolean().default(false).describe("Only list the paths"),
    permanent: permanentField,
  }),
  examples: [{}, { change_id: "0mvjyx1k2", force: true }, {
    to: "before-upgrade",
    paths: ["src"],
    dry_run: true,
  }],
  async run({ change_id: id, to, paths: given, force, dry_run, permanent }, callContext) {
    if (id !== undefined && to !== undefined) {
      throw new ToolError("invalid_arguments", "Give change_id or to, not both.");
    }
    const here = await openHistory(callContext, "L2");
    const places = given && Selection.of(given);
    const named = to !== undefined
      ? checkpointBy(to, here)
      : id !== undefined
      ? notYetUndone(id, here)
      : undefined;
    const ctx = named ? inWorkspace(here, named.summary.workspace, "L2") : here;

    // The entry is looked up at each attempt, as another process may have undone it meanwhile.
    const undo = (describe: (entry: HistoryEntry, plan: Plan) => Promise<string[]>) =>
      transact(ctx, { permanent, dryRun: dry_run }, async (plan) => {
        const entry = !named ? latestToUndo(places, ctx) : id === undefined ? named : notYetUndone(id, ctx);
        return { summary: entry.summary, paths: await describe(entry, plan) };
      });
    const planFromSnapshots = to === undefined ? planUndoOfCommand : planReturnToCheckpoint;
    const { value: { summary, paths }, change_id } = !named || named.kind === "edit"
      ? await undo((entry, plan) =>
        planUndoOfEdit(entry as HistoryEntry & { kind: "edit" }, { plan, places, force, ctx })
      )
      : await withStore(
        ctx,
        (store) => undo((entry, plan) => planFromSnapshots(entry, store, { plan, places, force, ctx })),
      );
    return {
      undone: to === undefined ? summary.id : null,
      ...to !== undefined && { checkpoint_id: summary.id },
      tool: summary.tool,
      paths: paths.slice(0, PATHS_IN_RESULT),
      path_count: paths.length,
      ...dry_run && { dry_run },
      change_id,
    };
  },
  cli: { positionals: ["change_id"] },
  render(result, view) {
    const { undone, checkpoint_id, tool, paths, path_count, dry_run } = result;
    if (!undone && path_count === 0) return `Nothing differs from checkpoint ${checkpoint_id}.`;
    const action = undone
      ? `${dry_run ? "Would undo" : "Undid"} ${undone} (${tool})`
      : `${dry_run ? "Would go" : "Went"} back to checkpoint ${checkpoint_id}`;
    return renderChange(`${action}: ${listPaths(paths, path_count, view) || "no files"}`, result, view);
  },
});
