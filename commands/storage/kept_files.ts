// What is kept besides the history and the builds: command logs, the audit log and saved browser logins.
import { join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { lstat, namesIn, readJson, removeIfThere } from "#base/files/entries.ts";
import { USER_ID } from "#base/system/platform.ts";
import type { Settings } from "../../policy/settings.ts";
import { logFolder } from "../../tools/_engines/process/mod.ts";
import { logFiles } from "../audit/log_file.ts";

export interface FilesUse {
  files: number;
  bytes: number;
}

/** All that may be shown of a login. The rest of its file is cookies and storage. */
export interface SavedLogin {
  name: string;
  /** Null if the file is damaged. */
  saved_at: string | null;
  sites: string[];
}

function useOf(paths: string[]): FilesUse {
  const sizes = paths.flatMap((path) => lstat(path)?.size ?? []);
  return { files: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) };
}

/** The temp folder is shared, so a link or another user's folder may have taken the name of ours. */
function commandLogs(settings: Settings): string[] {
  const folder = logFolder(settings);
  const info = lstat(folder);
  const isOurs = info?.isDirectory && (USER_ID === null || info.uid === USER_ID);
  return isOurs
    ? namesIn(folder).map((name) => join(folder, name)).filter((path) => lstat(path)?.isFile)
    : [];
}

export function logsUse(settings: Settings): FilesUse {
  return useOf(commandLogs(settings));
}

export function removeLogs(settings: Settings): FilesUse {
  const logs = commandLogs(settings);
  const use = useOf(logs);
  for (const path of logs) removeIfThere(path);
  return use;
}

export function auditUse({ stateDir }: Settings): FilesUse {
  return useOf(logFiles(stateDir));
}

export function savedLogins({ stateDir }: Settings): SavedLogin[] {
  const folder = join(stateDir, "logins");
  return namesIn(folder).filter((name) => name.endsWith(".json")).sort().map((file) => {
    const { saved_at = null, sites = [] } = readJson<Partial<SavedLogin>>(join(folder, file)) ?? {};
    return { name: file.slice(0, -".json".length), saved_at, sites };
  });
}

/** Returns the logins' files, and throws if one is not saved. */
export function loginFiles(settings: Settings, names: string[]): string[] {
  const saved = savedLogins(settings).map(({ name }) => name);
  return names.map((name) => {
    if (saved.includes(name)) return join(settings.stateDir, "logins", `${name}.json`);
    throw new ToolError(
      "not_found",
      `There is no saved login "${name}".`,
      `Saved: ${saved.join(", ") || "none"}.`,
    );
  });
}
