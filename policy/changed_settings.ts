// Lets a running server follow its settings files. It takes up what restricts and never what loosens: an agent can
// remove a project's file by accident, as with `git clean`, and must not gain rights by editing the user's.
import { join } from "node:path";
import { versionStamp } from "#base/files/entries.ts";
import { WORKSPACE_SETTINGS_FILE } from "#base/files/places.ts";
import { valuesFromFile } from "./setting_sources.ts";
import { SANDBOX_MODES } from "./setting_table.ts";
import type { Settings } from "./settings.ts";
import { foldersAbove, workspaceSettings } from "./workspace_settings.ts";

/** Differs whenever a file that these settings could come from has changed, appeared or gone. */
export function stampOfFiles({ configFile, roots }: Settings): string {
  const folders = roots.flatMap((root) => [...foldersAbove(root), root]);
  return [configFile, ...folders.map((folder) => join(folder, WORKSPACE_SETTINGS_FILE))].map(stampOf).join();
}

/** Empty for a file that is missing or cannot be looked at. */
function stampOf(file: string): string {
  try {
    return versionStamp(Deno.statSync(file));
  } catch {
    return "";
  }
}

/** The settings in force, with the restrictions and the encodings of those that were just read. */
export function tightenedBy(inForce: Settings, read: Settings): Settings {
  return {
    ...inForce,
    deny: [...new Set([...inForce.deny, ...read.deny])],
    denyCommands: [...new Set([...inForce.denyCommands, ...read.denyCommands])],
    sandbox: SANDBOX_MODES.findLast((mode) => mode === inForce.sandbox || mode === read.sandbox)!,
    maxLevel: read.maxLevel < inForce.maxLevel ? read.maxLevel : inForce.maxLevel,
    toolLists: [...inForce.toolLists, ...read.toolLists],
    encodings: read.encodings,
    workspaceFiles: [...new Set([...inForce.workspaceFiles, ...read.workspaceFiles])],
    warnings: [...inForce.warnings, ...read.warnings],
  };
}

/** For work that takes long: its call's settings, with the paths that the files deny by now. */
export function withLatestDenials(settings: Settings): Settings {
  const { configFile, roots, home } = settings;
  try {
    const local = roots.flatMap((root) => workspaceSettings(root, home, () => {})).map(({ values }) =>
      values
    );
    const denied = [valuesFromFile(configFile, home), ...local].flatMap(({ deny = [] }) => deny);
    return { ...settings, deny: [...new Set([...settings.deny, ...denied])] };
  } catch {
    // The next call reports a file that cannot be read.
    return settings;
  }
}
