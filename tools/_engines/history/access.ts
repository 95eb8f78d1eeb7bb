// The rights that a call has over a change, which may be of another workspace or reach beyond its own.
import { isWithin } from "#base/files/location.ts";
import { ToolError } from "#base/errors.ts";
import { stat } from "#base/files/entries.ts";
import { isSelected, type Level } from "../../../policy/levels.ts";
import { PathPolicy } from "../../../policy/paths.ts";
import { loadSettings, type Settings } from "../../../policy/settings.ts";
import type { Context } from "../../tool.ts";
import { projectsAround } from "../transaction/internals.ts";
import type { Change } from "./change.ts";

/**
 * The call as it must run to read or undo these changes. The settings files of their workspace bind it too. Where
 * writes are confined to the workspace, it may still put back whatever that workspace's own commands destroyed.
 */
export function contextFor(ctx: Context, changes: Change[], level: Level): Context {
  const own = ctx.settings;
  const others = [...new Set(changes.map(({ workspace }) => workspace))].filter((each) =>
    each !== own.workspace && stat(each)?.isDirectory
  );
  const settings: Settings = { ...own, roots: [...own.roots, ...others] };
  for (const workspace of others) {
    const there = loadSettings({
      entrance: own.entrance,
      flags: { workspace },
      env: ctx.env,
      cwd: workspace,
    });
    if (level > there.maxLevel || !isSelected(ctx.toolName, ctx.toolName.split("_")[0], there.toolLists)) {
      throw new ToolError(
        "refused",
        `${ctx.toolName} is blocked by the settings of ${workspace}.`,
        "Only the user can change that.",
      );
    }
    settings.deny = [...new Set([...settings.deny, ...there.deny])];
    settings.encodings = [...settings.encodings, ...there.encodings];
  }
  if (own.writable?.some((folder) => isWithin(own.workspace, folder))) {
    const keys = projectsAround(own).map(({ key }) => key);
    const places = changes.flatMap(({ project, places = [] }) => keys.includes(project.key) ? places : []);
    settings.writable = [...own.writable, ...places];
  }
  // A deny rule with a folder in it starts at a workspace, so it is applied from each.
  return {
    ...ctx,
    settings: { ...settings, roots: own.roots },
    paths: new PathPolicy(settings, ctx.paths.base),
  };
}
