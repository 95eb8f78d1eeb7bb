import { basename, join, relative, sep } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { toToolError } from "#base/errors.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { shorten } from "#base/text/strings.ts";
import { readScript, scriptOf } from "../../../../policy/commands/scripts.ts";
import type { Context } from "../../../tool.ts";
import { listPaths } from "../../text/change_text.ts";
import { removeIfThere } from "../../transaction/apply.ts";
import { takeId } from "../../transaction/claim.ts";
import { Journal } from "../../transaction/journal.ts";
import { recoverInterrupted } from "../../transaction/orphans.ts";
import { namesIn } from "../../transaction/under_way.ts";
import { attribute } from "./attribution.ts";
import type { CommandChanges, CommandFacts } from "./command_changes.ts";
import { type BeyondUndo, changedPathsOf } from "./difference.ts";
import { DamagedSnapshot } from "./pack.ts";
import type { SnapshotBody } from "./records.ts";
import {
  type InterruptedCommand,
  interruptedCommands,
  type RunningCommand,
  RunningMark,
  snapshotsInUse,
} from "./running.ts";
import { Store } from "./store.ts";
import { entryNamed, type TreeEntry } from "./tree.ts";

const PATHS_IN_REPLY = 8;
const MAX_LABEL = 200;
const STEPS_IN_LABEL = 3;
/** How long a command may go on writing after the last heartbeat of the process that ran it. */
const OUTLIVES_HEARTBEAT_MS = 2000;
const RETRY_FOR_MS = 24 * 60 * 60 * 1000;

/** Runs `work` on the workspace's store, once the records of interrupted commands are finished. */
export function withStore<Value>(ctx: Context, work: (store: Store) => Promise<Value>): Promise<Value> {
  const store = Store.of(ctx);
  return store.use(ctx.signal, async () => {
    // A snapshot must not hold half of an edit that is going to be rolled back.
    (await recoverInterrupted(ctx.settings)).forEach(ctx.warn);
    await finishInterrupted(store, ctx);
    return await work(store);
  });
}

/** Says what has changed that no undo will take back. */
export function warnOfUnrecorded(
  { unrecorded = [], movedHeads = [] }: Partial<BeyondUndo>,
  ctx: Context,
): void {
  const [repositories, paths] = [movedHeads, unrecorded].map((all) => {
    const shown = all.filter((path) => !ctx.paths.isDenied(path));
    return listPaths(shown, shown.length, ctx.view);
  });
  const where = repositories === "." ? "" : ` in ${repositories}`;
  if (repositories) ctx.warn(`Git's HEAD has moved${where}. Undo restores files, not HEAD or the index.`);
  if (paths) ctx.warn(`Changed but not recorded, so undo will not restore: ${paths}.`);
}

/** Takes the snapshot before a command. The function that it returns ends the recording, and never rejects. */
export async function startRecording(
  ctx: Context,
  { commands, folders = [] }: CommandFacts,
): Promise<() => Promise<CommandChanges>> {
  try {
    return await withStore(ctx, async (store) => {
      const journal = new Journal(ctx.settings.stateDir);
      const command: RunningCommand = {
        tool: ctx.toolName,
        label: shorten(commands.map(labelOf).join("; "), MAX_LABEL),
        startedAt: Date.now(),
        startId: takeId(journal),
        underWay: namesIn(journal.underWay),
        before: await store.snapshot(ctx),
      };
      for (const folder of new Set(folders)) {
        if (folder) await warnIfUnrecorded(realLocation(folder), command.before, store, ctx);
      }
      const mark = new RunningMark(store.folder, command);
      return () => finish(store, command, mark, ctx);
    });
  } catch (error) {
    ctx.signal.throwIfAborted();
    const { message, next = "" } = toToolError(error);
    ctx.warn(`The command ran unrecorded, so it cannot be undone. ${message} ${next}`.trim());
    return () => Promise.resolve({});
  }
}

/** Says so if the snapshot does not cover the folder in which a command is about to run. */
async function warnIfUnrecorded(
  folder: string,
  snapshot: string,
  { listings }: Store,
  ctx: Context,
): Promise<void> {
  const root = (await listings.read(snapshot)).find(({ name }) => isWithin(folder, name));
  if (!root) return ctx.warn(`${folder} is outside the workspace, so changes there are not recorded.`);
  let [entry, path]: [TreeEntry | undefined, string] = [root, root.name];
  for (const name of relative(root.name, folder).split(sep).filter(Boolean)) {
    [entry, path] = [entryNamed(await listings.below(entry), name), join(path, name)];
    if (entry?.kind === "ignored") {
      return ctx.warn(`${ctx.view.path(path)} is an ignored folder, so changes there are not recorded.`);
    }
  }
}

/** A shell is named with what the first line of its script runs. The other lines may be a file's content. */
function labelOf(command: string[]): string {
  const script = scriptOf(command);
  if (!script) return firstWords(command);
  const { commands } = readScript({ ...script, text: script.text.trim().split("\n", 1)[0] });
  const steps = commands.filter(([program]) => /^[a-z./][\w./-]*$/.test(program)).slice(0, STEPS_IN_LABEL)
    .map((step) => /^(echo|printf)$/.test(step[0]) ? step[0] : firstWords(step));
  return [basename(command[0]), steps.join(", ")].filter(Boolean).join(": ");
}

/** The program and its first plain words, such as "git reset --hard". Later ones may hold a password. */
function firstWords([program, ...words]: string[]): string {
  const plain = words.slice(0, 2).findIndex((word, at) =>
    !/^(--)?[a-z][a-z./_-]*$/.test(word) || words[at - 1]?.startsWith("-")
  );
  return [basename(program), ...words.slice(0, plain < 0 ? 2 : plain)].join(" ");
}

async function finish(
  store: Store,
  command: RunningCommand,
  mark: RunningMark,
  ctx: Context,
): Promise<CommandChanges> {
  try {
    // A cancelled command needs its record as much as any other, so no signal stops this.
    return await store.use(undefined, async () => {
      const comparison = await store.changesSince(command.before, ctx);
      const journal = new Journal(ctx.settings.stateDir);
      const { own, mixed, overlapped } = attribute(comparison.differences, command, store, journal);
      const change_id = own.length === 0
        ? undefined
        : addRecord(store, command, { ...comparison, differences: own }, ctx);
      mark.remove();
      await store.tidy(ctx);
      warnOfUnrecorded(comparison, ctx);
      // Even a command with no change of its own may have made those that the other was given.
      if (overlapped || (change_id && snapshotsInUse(store.folder).length > 0)) {
        ctx.warn(
          "Another command ran at the same time. A change is counted for whichever ended first after it.",
        );
      }
      if (!change_id) return {};
      if (mixed.length > 0) {
        const paths = listPaths(mixed, mixed.length, ctx.view);
        ctx.warn(`Undoing this command also takes back the edits that were made to ${paths} while it ran.`);
      }
      ctx.noteForAudit({ changeId: change_id });
      const changed = changedPathsOf(own);
      return { change_id, changed: changed.slice(0, PATHS_IN_REPLY), changed_count: changed.length };
    });
  } catch (error) {
    const next = `${ctx.view.tool("fs_history")} tries again.`;
    ctx.warn(`What the command changed could not be recorded: ${toToolError(error).message} ${next}`);
    return {};
  } finally {
    mark.release();
  }
}

/** Only an interrupted command has `writtenLater`. */
function addRecord(store: Store, { tool, label }: RunningCommand, body: SnapshotBody, ctx: Context): string {
  return store.addRecord(ctx, { kind: "command", tool, label, interrupted: body.writtenLater && true }, body);
}

async function finishInterrupted(store: Store, ctx: Context): Promise<void> {
  for (const command of interruptedCommands(store.folder)) {
    const what = `The command "${command.label}" was interrupted`;
    try {
      const id = await recordInterrupted(command, store, ctx);
      if (id) ctx.warn(`${what}. What it changed is recorded as ${id}.`);
    } catch (error) {
      ctx.signal.throwIfAborted();
      ctx.warn(`${what}, and what it changed could not be recorded: ${toToolError(error).message}`);
      // A cause such as a full disk may pass.
      if (!(error instanceof DamagedSnapshot) && Date.now() - command.lastSeenAt < RETRY_FOR_MS) continue;
    }
    removeIfThere(command.file);
  }
}

async function recordInterrupted(
  command: InterruptedCommand,
  store: Store,
  ctx: Context,
): Promise<string | undefined> {
  const { differences, ...beyondUndo } = await store.changesSince(command.before, ctx, ctx.signal);
  const { own } = attribute(differences, command, store, new Journal(ctx.settings.stateDir));
  const endedAt = command.lastSeenAt + OUTLIVES_HEARTBEAT_MS;
  const { sure = [], later = [] } = Object.groupBy(
    own,
    ({ path, after }) => after.kind !== "absent" && changedAt(path) > endedAt ? "later" : "sure",
  );
  return own.length === 0
    ? undefined
    : addRecord(store, command, { differences: sure, writtenLater: later, ...beyondUndo }, ctx);
}

/** A folder's own time follows what it holds, so for a folder this is when it was made. */
function changedAt(path: string): number {
  const info = lstat(path);
  return (info?.isDirectory ? info.birthtime : info?.ctime ?? info?.mtime)?.getTime() ?? 0;
}
