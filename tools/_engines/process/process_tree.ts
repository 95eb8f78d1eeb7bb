import { IS_WINDOWS } from "#base/system/platform.ts";
import { type TreeControl, windowsBackend } from "./backend.ts";
import { POSIX_TREES } from "./posix/tree.ts";

export async function treeControl(): Promise<TreeControl> {
  return IS_WINDOWS ? await windowsBackend() : POSIX_TREES;
}

/**
 * Ends a process and all that it started: politely, then by force after `graceMs`. Never throws.
 * Its orphans are found too if it was not started as `plain`. Resolves to whether anything was still running.
 */
export async function endTree(root: number, graceMs: number = 1000): Promise<boolean> {
  return await (await treeControl()).endTree(root, graceMs);
}
