import * as z from "zod";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { historyOf, pathsOf } from "../_engines/history/entries.ts";
import { listPaths } from "../_engines/text/change_text.ts";
import { Selection } from "./_lib/history/selection.ts";
import { openHistory } from "./_lib/history/workspace.ts";

export default defineTool({
  name: "fs_history",
  level: "L1",
  description: "List this workspace's edits, commands and checkpoints, newest first.",
  details: "Records are kept for 30 days, unless the journal or the snapshots outgrow their limits first.",
  input: z.object({
    path: pathField("read", "Only changes at or below this").optional(),
    limit: z.number().int().min(1).default(20),
  }),
  examples: [{ limit: 5 }, { path: "src/config.ts" }],
  async run({ path, limit }, callContext) {
    const ctx = await openHistory(callContext, "L1");
    const { stateDir, workspace } = ctx.settings;
    const places = path === undefined ? undefined : Selection.of([path]);
    const found = historyOf(stateDir, workspace).filter((entry) =>
      !places || pathsOf(entry).some((each) => places.touches(each))
    ).take(limit + 1).toArray();
    const changes = found.slice(0, limit).map(({ kind, summary, undoneBy, partsUndone }) => ({
      change_id: summary.id,
      time: summary.time,
      kind,
      tool: summary.tool,
      ...kind !== "edit" && { label: summary.label, interrupted: summary.interrupted },
      paths: summary.paths.filter((each) => !ctx.paths.isDenied(each)),
      path_count: summary.path_count,
      undoes: summary.undoes ?? null,
      returns_to: summary.returnsTo,
      undone: undoneBy !== undefined,
      undone_by: undoneBy ?? null,
      partly_undone: (!undoneBy && partsUndone.length > 0) || undefined,
    }));
    return { workspace, count: changes.length, truncated: found.length > limit, changes };
  },
  cli: { positionals: ["path"] },
  render: ({ changes, workspace }, view) =>
    changes.map((change) => {
      const { change_id, time, kind, tool, label, paths, path_count, undoes, returns_to, undone_by } = change;
      const object = undoes
        ? ` of ${undoes}`
        : returns_to
        ? ` to ${returns_to}`
        : label
        ? ` ${JSON.stringify(label)}`
        : "";
      const states = [
        change.interrupted && "interrupted",
        undone_by && `undone by ${undone_by}`,
        change.partly_undone && "partly undone",
      ]
        .filter(Boolean).join(", ");
      return `${view.paint("number", change_id)} ${time.slice(0, 19)}Z ${tool}${object}` +
        (kind === "checkpoint" ? "" : `: ${listPaths(paths, path_count, view)}`) +
        (states && view.paint("faint", ` (${states})`));
    }).join("\n") || `No changes are recorded for ${workspace}.`,
  notes: ({ truncated, count }, view) =>
    truncated ? [`There are older changes: ${view.args({ limit: count * 5 })}.`] : [],
});
