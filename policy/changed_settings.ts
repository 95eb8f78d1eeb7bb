// Lets a running server follow its settings files. It takes up what restricts and never what loosens: an agent can
// remove a project's file by accident, as with `git clean`, and must not gain rights by editing the user's.
import { stat } from "#base/files/entries.ts";
import { SANDBOX_MODES } from "./setting_table.ts";
import type { Settings } from "./settings.ts";

/** Differs whenever one of the files that these settings came from has changed, appeared or gone. */
export function stampOfFiles({ configFile, workspaceFiles }: Settings): string {
  return [configFile, ...workspaceFiles].map((file) => {
    const info = stat(file);
    return info ? `${info.ino} ${info.size} ${info.mtime?.getTime()}` : "";
  }).join();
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
    warnings: [...inForce.warnings, ...read.warnings],
  };
}
