// From before a command starts until its record is made, a file in `running/` says how to make that record.
// Our own process keeps the file locked, and the system frees the lock when the process dies, so a file that can
// be locked belongs to a command that was interrupted. A hook's file has no lock, as no process of ours need run
// between its two calls.
import { basename, join } from "node:path";
import { isMissing } from "#base/errors.ts";
import { lstat, namesIn, readJson, removeIfThere } from "#base/files/entries.ts";
import { unlockAndClose } from "#base/files/file_lock.ts";
import { flushFolder, writeFully } from "#base/files/flush.ts";
import { utf8 } from "#base/text/strings.ts";
import type { Origin } from "../../transaction/internals.ts";

const HEARTBEAT_MS = 500;

export interface OpenCommand extends Partial<Origin> {
  tool: string;
  label: string;
  reason?: string;
  workspace?: string;
  /** The snapshot from before the command. */
  before: string;
  /** When that snapshot was begun, in milliseconds. */
  startedAt: number;
  /** The changes that the snapshot may not hold whole: those after this id, and those that were under way. */
  startId: string;
  underWay: string[];
  /** It goes on after its call. */
  isBackground?: boolean;
  /** It is a client's edit, and the snapshot has only its files. */
  isEdit?: boolean;
  /** What it had done so far is recorded, and `before` is from that moment. Its hook may never close it. */
  isSettled?: boolean;
  /** The id of that record. */
  settledAs?: string;
}

export interface FiledCommand extends OpenCommand {
  file: string;
  /** Set if a hook opened it. */
  hookKey?: string;
  /** When its process last showed that it was alive. */
  lastSeenAt: number;
}

function filesIn(store: string): string[] {
  return namesIn(join(store, "running")).map((name) => join(store, "running", name));
}

/** A file's name holds these, because Windows does not let others read a locked file. */
function partsOf(file: string): { before: string; kind: string; key: string } {
  const [before, kind, key] = basename(file).split(".");
  return { before, kind, key };
}

/** The snapshots that open commands will be compared with. */
export function snapshotsInUse(store: string): string[] {
  return filesIn(store).map((file) => partsOf(file).before);
}

/** Whether another command of ours is running in the foreground. */
export function isAnotherRunning(store: string, own: string): boolean {
  return filesIn(store).some((file) => file !== own && partsOf(file).kind === "call");
}

function create(store: string, command: OpenCommand, name: string): { path: string; file: Deno.FsFile } {
  const folder = join(store, "running");
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const path = join(folder, `${command.before}.${name}`);
  const file = Deno.openSync(path, { create: true, truncate: true, write: true, mode: 0o600 });
  try {
    file.lockSync(true);
    writeFully(file, utf8(`${JSON.stringify(command)}\n`));
    file.syncDataSync();
    flushFolder(folder);
    return { path, file };
  } catch (error) {
    unlockAndClose(file);
    removeIfThere(path);
    throw error;
  }
}

/** Call it under the store's lock. Returns the file's path. */
export function openForHook(store: string, command: OpenCommand, key: string): string {
  const { path, file } = create(store, command, `hook.${key}`);
  unlockAndClose(file);
  return path;
}

/** A command that this process runs. Make it under the store's lock. */
export class RunningCommand {
  readonly path: string;
  readonly #file: Deno.FsFile;
  #heartbeat: ReturnType<typeof setInterval> | undefined;

  constructor(store: string, command: OpenCommand) {
    const name = `${command.isBackground ? "background" : "call"}.${crypto.randomUUID()}`;
    ({ path: this.path, file: this.#file } = create(store, command, name));
    this.#heartbeat = setInterval(
      () => this.#file.utime(new Date(), new Date()).catch(() => {}),
      HEARTBEAT_MS,
    );
  }

  /** Unless its file is removed too, the next user of the store finishes the record. */
  release(): void {
    if (this.#heartbeat === undefined) return;
    clearInterval(this.#heartbeat);
    this.#heartbeat = undefined;
    unlockAndClose(this.#file);
  }
}

function isUnlocked(path: string): boolean {
  try {
    const file = Deno.openSync(path, { read: true, write: true });
    const isFree = file.tryLockSync(true);
    unlockAndClose(file);
    return isFree;
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
}

/** The commands that hooks opened or whose process has died, oldest first. Without the store's lock, only a hint. */
export function unattendedCommands(store: string): FiledCommand[] {
  return filesIn(store).filter(isUnlocked).flatMap((file): FiledCommand[] => {
    const [command, lastSeenAt] = [readJson<OpenCommand>(file), lstat(file)?.mtime?.getTime() ?? Date.now()];
    if (command) {
      return [{
        ...command,
        file,
        lastSeenAt,
        hookKey: partsOf(file).kind === "hook" ? partsOf(file).key : undefined,
      }];
    }
    // A file that was cut short was never followed by its command. A new one may be about to be locked.
    if (Date.now() - lastSeenAt > 60_000) removeIfThere(file);
    return [];
  }).sort((a, b) => a.startedAt - b.startedAt);
}
