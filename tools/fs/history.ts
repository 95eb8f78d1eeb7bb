import * as z from "zod";
import { isWithin, realLocation } from "../../policy/_base/location.ts";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { changedPaths } from "../_engines/change/commit.ts";
import { type HistoryEntry, Journal } from "../_engines/change/journal.ts";
import { readChange } from "../_engines/change/record.ts";
import { recoverInterrupted } from "../_engines/change/orphans.ts";
import { listPaths } from "../_engines/text/change_text.ts";

function touches({ summary, file }: HistoryEntry, places: string[]): boolean {
  const paths = summary.path_count > summary.paths.length
    ? changedPaths(readChange(file)?.steps ?? [])
    : summary.paths;
  return paths.some((path) => places.some((place) => isWithin(path, place) || isWithin(place, path)));
}

export default defineTool({
  name: "fs_history",
  level: "L1",
  description: "List this workspace's recorded file changes, newest first.",
  details: "The journal keeps 30 days, 1 GB and 10,000 changes, over all workspaces.",
  input: z.object({
    path: pathField("read", "Only changes at or below this").optional(),
    limit: z.number().int().min(1).default(20),
  }),
  examples: [{ limit: 5 }, { path: "src/config.ts" }],
  async run({ path, limit }, ctx) {
    const { stateDir, workspace } = ctx.settings;
    (await recoverInterrupted(ctx.settings)).forEach(ctx.warn);
    const places = path === undefined ? undefined : [path, realLocation(path)];
    const found = new Journal(stateDir).history(workspace).filter((entry) =>
      !places || touches(entry, places)
    ).take(limit + 1).toArray();
    const changes = found.slice(0, limit).map(({ summary, undoneBy }) => ({
      change_id: summary.id,
      time: summary.time,
      tool: summary.tool,
      paths: summary.paths.filter((each) => !ctx.paths.isDenied(each)),
      path_count: summary.path_count,
      undoes: summary.undoes ?? null,
      undone: undoneBy !== undefined,
      undone_by: undoneBy ?? null,
    }));
    return { workspace, count: changes.length, truncated: found.length > limit, changes };
  },
  cli: { positionals: ["path"] },
  render: ({ changes, workspace }, view) =>
    changes.map(({ change_id, time, tool, paths, path_count, undoes, undone_by }) => {
      const action = undoes ? `${tool} of ${undoes}` : tool;
      const state = undone_by ? view.paint("faint", ` (undone by ${undone_by})`) : "";
      return `${view.paint("number", change_id)} ${time.slice(0, 19)}Z ${action}: ${
        listPaths(paths, path_count, view)
      }${state}`;
    }).join("\n") || `No changes are recorded for ${workspace}.`,
  notes: ({ truncated, count }, view) =>
    truncated ? [`There are older changes: ${view.args({ limit: count * 5 })}.`] : [],
});
