// When each hook last fired in a workspace, kept as the modification time of a file, for `doctor`.
import { join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { overwriteText } from "#base/files/flush.ts";
import type { Settings } from "../../policy/settings.ts";
import { hashText } from "../../tools/_engines/transaction/mod.ts";
import type { Moment } from "./events.ts";

function folderOf({ stateDir, workspace }: Settings): string {
  return join(stateDir, "hooks", "v1", hashText(workspace));
}

const fileName = (client: string, moment: Moment): string => `${encodeURIComponent(client)}.${moment}`;

export function noteFired(settings: Settings, client: string, moment: Moment): void {
  try {
    Deno.mkdirSync(folderOf(settings), { recursive: true, mode: 0o700 });
    overwriteText(join(folderOf(settings), fileName(client, moment)), "\n");
  } catch {
    // The guard still works without the state folder, and making a record reports the fault.
  }
}

export function lastFired(settings: Settings, client: string, moment: Moment): Date | undefined {
  return stat(join(folderOf(settings), fileName(client, moment)))?.mtime ?? undefined;
}
