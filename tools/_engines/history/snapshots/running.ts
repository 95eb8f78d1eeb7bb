// While a command runs, a file in its store says so. Its process keeps that file locked, and the system frees
// the lock when the process dies, so a file that can be locked belongs to a command that was interrupted.
import { join } from "node:path";
import { isMissing } from "#base/errors.ts";
import { utf8 } from "#base/text/strings.ts";
import { removeIfThere } from "../../transaction/apply.ts";
import { writeFully } from "../../transaction/content.ts";
import { unlockAndClose } from "#base/files/file_lock.ts";
import { namesIn } from "../../transaction/under_way.ts";

const HEARTBEAT_MS = 500;

export interface RunningCommand {
  tool: string;
  label: string;
  /** The snapshot from before the command. */
  before: string;
  /** When that snapshot was begun, in milliseconds. */
  startedAt: number;
  /** The changes that the snapshot may not hold whole: those after this id, and those that were under way. */
  startId: string;
  underWay: string[];
}

export interface InterruptedCommand extends RunningCommand {
  /** When its process last showed that it was alive. */
  lastSeenAt: number;
  /** Its mark, to be removed once the command has a record. */
  file: string;
}

function folderOf(store: string): string {
  return join(store, "running");
}

/** The snapshots that commands under way, or interrupted, will be compared with. */
export function snapshotsInUse(store: string): string[] {
  // The name holds it, because Windows does not let others read a locked file.
  return namesIn(folderOf(store)).map((name) => name.split(".")[0]);
}

/** Call it, and `remove`, under the store's lock. */
export class RunningMark {
  readonly #path: string;
  readonly #file: Deno.FsFile;
  readonly #heartbeat: ReturnType<typeof setInterval>;
  #isReleased = false;

  constructor(store: string, command: RunningCommand) {
    Deno.mkdirSync(folderOf(store), { recursive: true, mode: 0o700 });
    this.#path = join(folderOf(store), `${command.before}.${crypto.randomUUID()}`);
    this.#file = Deno.openSync(this.#path, { createNew: true, write: true, mode: 0o600 });
    this.#file.lockSync(true);
    try {
      writeFully(this.#file, utf8(`${JSON.stringify(command)}\n`));
    } catch (error) {
      unlockAndClose(this.#file);
      throw error;
    }
    this.#heartbeat = setInterval(
      () => this.#file.utime(new Date(), new Date()).catch(() => {}),
      HEARTBEAT_MS,
    );
  }

  /** Unless it is removed too, the next user of the store finishes the record. */
  release(): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    clearInterval(this.#heartbeat);
    unlockAndClose(this.#file);
  }

  remove(): void {
    this.release();
    removeIfThere(this.#path);
  }
}

/** The marks that no process holds. Without the store's lock, the answer is only a hint. */
export function abandonedMarks(store: string): string[] {
  return namesIn(folderOf(store)).map((name) => join(folderOf(store), name)).filter((path) => {
    try {
      const file = Deno.openSync(path, { read: true, write: true });
      const isFree = file.tryLockSync(true);
      unlockAndClose(file);
      return isFree;
    } catch (error) {
      if (isMissing(error)) return false;
      throw error;
    }
  });
}

/** Oldest first. */
export function interruptedCommands(store: string): InterruptedCommand[] {
  return abandonedMarks(store).flatMap((file): InterruptedCommand[] => {
    const text = Deno.readTextFileSync(file);
    if (text.endsWith("\n")) {
      return [{ ...JSON.parse(text), lastSeenAt: Deno.statSync(file).mtime!.getTime(), file }];
    }
    // A mark that was cut short was never followed by its command.
    removeIfThere(file);
    return [];
  }).sort((a, b) => a.startedAt - b.startedAt);
}
