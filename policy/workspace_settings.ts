// The .codextools.json files that hold in a workspace: its own, and those above it in its repository.
import { dirname, join } from "node:path";
import { slashed } from "#base/files/location.ts";
import { WORKSPACE_SETTINGS_FILE } from "#base/files/places.ts";
import { escapeGlob, slashedGlob, tidyGlob } from "./globs.ts";
import { type SettingValues, valuesFromFile } from "./setting_sources.ts";
import { SETTING_ENTRIES } from "./setting_table.ts";

export interface WorkspaceSettings {
  folder: string;
  values: SettingValues;
}

/** The outermost file comes first. */
export function workspaceSettings(
  root: string,
  home: string,
  warn: (message: string) => void,
): WorkspaceSettings[] {
  const above = foldersAbove(root).filter((folder) =>
    holds(folder, WORKSPACE_SETTINGS_FILE) &&
    [folder, ...foldersAbove(folder)].some((each) => holds(each, ".git"))
  );
  return [...above, root].map((folder) => {
    const values = tightening(valuesFromFile(join(folder, WORKSPACE_SETTINGS_FILE), home, warn));
    if (folder !== root) values.deny = values.deny?.flatMap((glob) => anchoredAt(folder, glob));
    return { folder, values };
  });
}

export function foldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [] : [...foldersAbove(dirname(folder)), dirname(folder)];
}

function holds(folder: string, name: string): boolean {
  try {
    return Boolean(Deno.lstatSync(join(folder, name)));
  } catch {
    return false;
  }
}

/** A cloned repository is not trusted, so its file is read for restrictions alone. */
function tightening(values: SettingValues): SettingValues {
  const keys = SETTING_ENTRIES.filter(([key, { tightens }]) => tightens && key in values).map(([key]) => key);
  return Object.fromEntries(keys.map((key) => [key, values[key]]));
}

/** Globs that deny from any workspace what this one denies from `folder`. */
function anchoredAt(folder: string, glob: string): string[] {
  const [top, tidy] = [escapeGlob(slashed(folder)), tidyGlob(glob)];
  if (!tidy.includes("/") || tidy.startsWith("**/")) return [glob, `${top}/**/${tidy}`];
  if (/^(~|[a-z]:)\//i.test(tidy)) return [glob];
  // A leading slash may mean the root or the folder.
  return slashedGlob(glob).startsWith("/") ? [glob, top + tidy] : [`${top}/${tidy.replace(/^\//, "")}`];
}
