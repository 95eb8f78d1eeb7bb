// Where the records of unfinished changes lie. A server looks here at each start, so this loads little else.
import { join } from "node:path";
import { lstat, namesIn } from "#base/files/entries.ts";

export function journalFolder(stateDir: string): string {
  return join(stateDir, "journal");
}

/** One record for each change under way, named by its id. */
export function underWayFolder(stateDir: string): string {
  return join(stateDir, "journal", "under-way");
}

/** Release 1.0.0 made one change at a time, and kept its record here. */
export function singlePendingFile(stateDir: string): string {
  return join(stateDir, "journal", "pending");
}

export function hasChangesUnderWay(stateDir: string): boolean {
  return namesIn(underWayFolder(stateDir)).length > 0 || lstat(singlePendingFile(stateDir)) !== undefined;
}
