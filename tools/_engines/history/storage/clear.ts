import { ToolError } from "#base/errors.ts";
import { removeIfThere } from "#base/files/entries.ts";
import { forgetProject, Journal, type Project } from "../../transaction/internals.ts";
import { snapshotsInUse, unattendedCommands } from "../snapshots/open_commands.ts";
import { Store } from "../snapshots/store.ts";
import { reserve } from "./reserve.ts";

/** A client that was killed never reports the end of its command, so its record counts as open only for this long. */
const CLIENT_COMMAND_MS = 60 * 60 * 1000;

function requireNoOpenCommand(store: Store, { folder }: Project): void {
  const unattended = unattendedCommands(store.folder);
  const ofClient = unattended.find(({ hookKey, isSettled, lastSeenAt }) =>
    hookKey && !isSettled && Date.now() - lastSeenAt < CLIENT_COMMAND_MS
  );
  if (!ofClient && snapshotsInUse(store.folder).length === unattended.length) return;
  throw new ToolError(
    "conflict",
    `A recorded command is still running in ${folder}, and its undo needs the history.`,
    ofClient
      ? `Nothing was dropped. Let the agent's turn end. If the agent is gone, run "codextools log" there first.`
      : 'Nothing was dropped. Let it end, or stop it; "codextools proc-list" shows those started on the CLI.',
  );
}

/** Drops all of a project's records and snapshots. It waits for a change under way, and refuses while a command runs. */
export function clearHistory(stateDir: string, project: Project): Promise<void> {
  const [journal, store] = [new Journal(stateDir), Store.of(stateDir, project.key)];
  return store.use(undefined, async () => {
    requireNoOpenCommand(store, project);
    using _reserved = await reserve(journal, [project.folder]);
    // Records go before their contents, and the oldest first, so that a kill leaves a shorter history that works.
    const records = [
      ...journal.records(project.key).map(({ id, file }) => ({ id, drop: () => journal.drop(file, id) })),
      ...store.records.ids().map((id) => ({ id, drop: () => store.records.remove(id) })),
    ];
    for (const { drop } of records.sort((a, b) => a.id < b.id ? -1 : 1)) drop();
    removeIfThere(journal.folderOf(project.key), true);
    removeIfThere(store.folder, true);
    forgetProject(stateDir, project.key);
  });
}
