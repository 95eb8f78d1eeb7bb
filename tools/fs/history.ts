import * as z from "zod";
import { advice } from "#base/advice.ts";
import { lstat } from "#base/files/entries.ts";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { catchUp, listChanges, pathsOf, Selection } from "../_engines/history/mod.ts";
import { type LogRow, logRowOf, renderLog } from "./_lib/history/log.ts";

export default defineTool({
  name: "fs_history",
  level: "L1",
  description: "List this project's edits, commands and checkpoints by turn, newest first.",
  details: "Records are kept for 30 days, unless the project's history outgrows its limits first.",
  input: z.object({
    path: pathField("read", "Only changes at or below this").optional(),
    limit: z.number().int().min(1).default(20),
  }),
  examples: [{ limit: 5 }, { path: "src/config.ts" }],
  async run({ path, limit }, ctx) {
    await catchUp(ctx);
    const places = path === undefined ? undefined : Selection.of([path]);
    const page = ctx.page();
    const changes: LogRow[] = [];
    let truncated = false;
    for (const change of listChanges(ctx.settings)) {
      if (places && !pathsOf(change).some((each) => places.touches(each))) continue;
      const row = changes.length < limit ? await logRowOf(change, ctx) : undefined;
      if ((truncated = !row || !page.add(row))) break;
      changes.push(row!);
    }
    if (path !== undefined && changes.length === 0 && !lstat(path)) {
      const next = advice`Give a file or a folder; for a number of changes, pass ${{ args: { limit: 5 } }}.`;
      ctx.warn(`${ctx.view.path(path)} does not exist. ${ctx.view.advice(next)}`);
    }
    return { workspace: ctx.settings.workspace, path, count: changes.length, truncated, changes };
  },
  cli: { positionals: ["path"] },
  render: ({ changes, workspace, path }, view) =>
    renderLog(changes, view) || `No changes are recorded for ${path ?? workspace}.`,
  notes: ({ truncated, count }, view) =>
    truncated ? [`There are older changes: ${view.args({ limit: count * 5 })}, or name a path.`] : [],
});
