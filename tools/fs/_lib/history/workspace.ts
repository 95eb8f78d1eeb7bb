// Which workspace's history a call is about, and the rights that it has there.
import { dirname, join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { WORKSPACE_SETTINGS_FILE } from "#base/files/places.ts";
import { isSelected, type Level } from "../../../../policy/levels.ts";
import { PathPolicy } from "../../../../policy/paths.ts";
import { valuesFromFile } from "../../../../policy/setting_sources.ts";
import type { Settings } from "../../../../policy/settings.ts";
import type { Context } from "../../../tool.ts";
import { historyOf } from "../../../_engines/history/entries.ts";
import { recoverInterrupted } from "../../../_engines/transaction/orphans.ts";
import { repositoryAbove } from "../../../_engines/git/repository.ts";
import { withStore } from "../../../_engines/history/snapshots/recording.ts";
import { storeFolder } from "../../../_engines/history/snapshots/records.ts";
import { abandonedMarks } from "../../../_engines/history/snapshots/running.ts";

function hasHistory(stateDir: string, workspace: string): boolean {
  return !historyOf(stateDir, workspace).next().done ||
    abandonedMarks(storeFolder(stateDir, workspace)).length > 0;
}

/** For a CLI call in a subfolder of a repository, the nearest folder above that has a history. */
export function workspaceAbove({ settings }: Context): string | undefined {
  const { entrance, workspace, workspaceIsChosen, stateDir, home } = settings;
  const top = entrance === "cli" && !workspaceIsChosen ? repositoryAbove(workspace) : undefined;
  // Some people keep their whole home folder in a repository.
  for (
    let at = dirname(workspace);
    top && isWithin(at, top) && !isWithin(realLocation(home), at);
    at = dirname(at)
  ) {
    if (hasHistory(stateDir, at)) return at;
  }
  return undefined;
}

/** The call as it would run in another workspace: bound by its own settings and by that workspace's file. */
export function inWorkspace(ctx: Context, workspace: string, level: Level): Context {
  const own = ctx.settings;
  if (workspace === own.workspace || workspace === "") return ctx;
  const there = valuesFromFile(join(workspace, WORKSPACE_SETTINGS_FILE), own.home);
  if (level > (there.max_level ?? level) || (there.tools && !isSelected(ctx.toolName, "fs", [there.tools]))) {
    const cause = `${ctx.toolName} is blocked by policy in ${workspace}: see its ${WORKSPACE_SETTINGS_FILE}.`;
    throw new ToolError("refused", cause, "Only the user can change that.");
  }
  const settings: Settings = {
    ...own,
    workspace,
    roots: [workspace],
    deny: [...new Set([...own.deny, ...there.deny ?? []])],
  };
  // A deny rule with a folder in it starts at a workspace, so it is applied from both.
  const paths = new PathPolicy({ ...settings, roots: [workspace, ...own.roots] }, ctx.paths.base);
  return { ...ctx, settings, paths };
}

/** The context for the history that a call means, once whatever was interrupted there has its record. */
export async function openHistory(given: Context, level: Level): Promise<Context> {
  const { stateDir, workspace } = given.settings;
  const above = workspaceAbove(given);
  const ctx = above && !hasHistory(stateDir, workspace) ? inWorkspace(given, above, level) : given;
  if (abandonedMarks(storeFolder(stateDir, ctx.settings.workspace)).length > 0) {
    await withStore(ctx, () => Promise.resolve());
  } else (await recoverInterrupted(ctx.settings)).forEach(ctx.warn);
  return ctx;
}
