import { ToolError } from "#base/errors.ts";
import { removeIfThere } from "#base/files/entries.ts";
import { realLocation } from "#base/files/location.ts";
import type { Environment } from "#base/files/places.ts";
import { counted, formatBytes } from "#base/text/strings.ts";
import type { Settings } from "../../policy/settings.ts";
import { clearHistory, historiesOf, type HistoryUse } from "../../tools/_engines/history/storage/mod.ts";
import { removeIdleBuilds } from "./builds.ts";
import { loginFiles, removeLogs } from "./kept_files.ts";
import type { Outcome } from "./outcome.ts";

export interface ToClear {
  /** Absolute. */
  folder?: string;
  logs: boolean;
  builds: boolean;
  logins: string[];
}

function historiesToClear(settings: Settings, folder: string | undefined): HistoryUse[] {
  const { own, around } = historiesOf(settings, folder && realLocation(folder));
  if (own.length > 0 || !folder) return own;
  const next = around
    ? `It is part of ${around.folder}. Name that to drop all its history, or use "codextools storage forget".`
    : '"codextools storage" lists the folders that have one.';
  throw new ToolError("not_found", `${folder} has no history of its own.`, next);
}

/** The history goes only if a folder is named or nothing else is, so that freeing logs never costs it. */
export async function clear(wanted: ToClear, settings: Settings, env: Environment): Promise<Outcome> {
  const dropsHistory = !!wanted.folder || !(wanted.logs || wanted.builds || wanted.logins.length > 0);
  const histories = dropsHistory ? historiesToClear(settings, wanted.folder) : [];
  const logins = loginFiles(settings, wanted.logins);

  for (const { project } of histories) await clearHistory(settings.stateDir, project);
  const logs = wanted.logs ? removeLogs(settings) : { files: 0, bytes: 0 };
  const builds = wanted.builds ? removeIdleBuilds(env) : [];
  for (const file of logins) removeIfThere(file);

  const freed = [...histories, logs, ...builds].reduce((sum, { bytes }) => sum + bytes, 0);
  const lines = [
    ...histories.map(({ project, records }) =>
      `Dropped the history of ${project.folder}: ${counted(records, "change")}. Its files are untouched.`
    ),
    dropsHistory && histories.length === 0 && `${settings.workspace} has no history.`,
    wanted.logs && `Removed ${counted(logs.files, "command log")}.`,
    wanted.builds && `Removed ${counted(builds.length, "unpacked build")}.`,
    ...wanted.logins.map((name) => `Removed the saved login "${name}".`),
    freed > 0 && `Freed ${formatBytes(freed)}.`,
  ];
  return {
    result: {
      freed_bytes: freed,
      workspaces: histories.map(({ project, records }) => ({ folder: project.folder, changes: records })),
      logs: logs.files,
      builds: builds.map(({ name }) => name),
      logins: wanted.logins,
    },
    lines: lines.filter((line) => line !== false),
  };
}
