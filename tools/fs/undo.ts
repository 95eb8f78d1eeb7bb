import * as z from "zod";
import { ToolError } from "../../policy/_base/errors.ts";
import { RULES_TOOL } from "../../policy/rules_block.ts";
import { type Context, defineTool } from "../tool.ts";
import { changedPaths } from "../_engines/change/commit.ts";
import { type HistoryEntry, Journal } from "../_engines/change/journal.ts";
import { damagedRecord, readChange } from "../_engines/change/record.ts";
import { Reversal } from "../_engines/change/reverse.ts";
import { transact } from "../_engines/change/transact.ts";
import { listPaths, renderChange } from "../_engines/text/change_text.ts";
import { permanentField } from "./_lib/shared_fields.ts";
import { withRole } from "../fields.ts";

const PATHS_IN_RESULT = 100;

function chooseChange(journal: Journal, id: string | undefined, { settings, view }: Context): HistoryEntry {
  const entry = id === undefined
    ? journal.history(settings.workspace).find(({ summary, undoneBy }) =>
      !undoneBy && !summary.undoes && summary.tool !== RULES_TOOL
    )
    : journal.find(id);
  if (!entry) {
    const cause = id === undefined
      ? `There is nothing to undo in ${settings.workspace}.`
      : `No change ${id} is recorded.`;
    throw new ToolError("not_found", cause, `${view.tool("fs_history")} lists the changes.`);
  }
  if (entry.undoneBy) {
    throw new ToolError("conflict", `Change ${id} is already undone.`, `To redo it, undo ${entry.undoneBy}.`);
  }
  return entry;
}

export default defineTool({
  name: "fs_undo",
  level: "L2",
  everyday: true,
  description:
    "Take a file change back, byte for byte. Repeat to go further back; undo an undo by its id to redo.",
  details:
    "Changes made by commands are not recorded. A forced undo records what it overwrites, so it can be undone too.",
  input: z.object({
    change_id: withRole("id", z.string()).optional().describe("Default: the latest not yet undone"),
    force: z.boolean().default(false).describe("Even if the files have changed since"),
    permanent: permanentField,
  }),
  examples: [{}, { change_id: "0mvjyx1k2", force: true }],
  async run({ change_id: wanted, force, permanent }, ctx) {
    const journal = new Journal(ctx.settings.stateDir);
    const { value, change_id } = await transact(ctx, { permanent }, async (plan) => {
      const { summary, file } = chooseChange(journal, wanted, ctx);
      const change = readChange(file);
      if (!change || change.begun < 0) {
        throw damagedRecord(summary.id, "it is empty, cut short or unreadable");
      }
      const reversal = new Reversal(plan, force, ctx.signal);
      await reversal.reverse(change, journal.linksFolder(summary.id));
      const changed = [...new Set(reversal.changedSince)];
      if (changed.length > 0 && !force) {
        const cause = `${
          listPaths(changed, changed.length, ctx.view)
        } changed since ${summary.id} (${summary.tool}).`;
        const next = `Nothing was changed. Undo later changes first, or pass ${
          ctx.view.args({ force: true })
        } to overwrite.`;
        throw new ToolError("conflict", cause, next);
      }
      plan.undoes = summary;
      const paths = changedPaths(change.steps, change.discards);
      return {
        undone: summary.id,
        tool: summary.tool,
        paths: paths.slice(0, PATHS_IN_RESULT),
        path_count: paths.length,
      };
    });
    return { ...value, change_id };
  },
  cli: { positionals: ["change_id"] },
  render: (result, view) =>
    renderChange(
      `Undid ${result.undone} (${result.tool}): ${listPaths(result.paths, result.path_count, view)}`,
      result,
      view,
    ),
});
