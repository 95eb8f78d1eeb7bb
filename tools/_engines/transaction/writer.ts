import { join } from "node:path";
import { isMissing, ToolError } from "#base/errors.ts";
import { lstat, namesIn, removeIfThere } from "#base/files/entries.ts";
import { writeFully } from "#base/files/flush.ts";
import { FileLock } from "#base/files/file_lock.ts";
import { journalFolder, underWayFolder } from "./under_way.ts";

const PRUNE_AFTER = { ms: 60 * 60 * 1000, bytes: 64 * 1024 * 1024, changes: 500 };
const [LAST_ID, PRUNED_AT, NEW_BYTES, NEW_CHANGES] = [0, 1, 2, 3];
const KEEP_DEAD_WRITERS_MS = 24 * 60 * 60 * 1000;

const writers = new Map<string, Writer>();

function writersFolder(stateDir: string): string {
  return join(journalFolder(stateDir), "writers");
}

/** The lock of a writer that has ended, or undefined while it runs. Its holder may recover what that one left. */
export function takeOverFrom(stateDir: string, writer: string): FileLock | undefined {
  Deno.mkdirSync(writersFolder(stateDir), { recursive: true, mode: 0o700 });
  return FileLock.tryToTake(join(writersFolder(stateDir), writer));
}

export function isWriterRunning(stateDir: string, writer: string): boolean {
  using lock = takeOverFrom(stateDir, writer);
  return lock === undefined;
}

/** A writer that was killed leaves its lock file behind. */
export function forgetDeadWriters(stateDir: string): void {
  for (const name of namesIn(writersFolder(stateDir))) {
    const file = join(writersFolder(stateDir), name);
    try {
      const isOld = Date.now() - Deno.statSync(file).mtime!.getTime() > KEEP_DEAD_WRITERS_MS;
      if (isOld && !isWriterRunning(stateDir, name)) removeIfThere(file);
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
  }
}

/**
 * This process as the author of changes. It holds a lock file of its own for as long as it runs, which nobody
 * waits for: it only tells others whether an unfinished record of ours is under way or an orphan.
 */
export class Writer {
  readonly id = `${Deno.pid}-${Math.random().toString(36).slice(2, 8)}`;
  readonly #lockFile: string;
  readonly #lock: FileLock;
  /** Shared by all processes, without a lock: a lost count only delays pruning. */
  readonly #counterFile: Deno.FsFile;
  readonly #counters = new Float64Array(4);
  readonly #atExit = (): void => this.retire();

  static of(stateDir: string): Writer {
    try {
      // If the state folder was deleted, others can no longer see our lock, and would take us for dead.
      const known = writers.get(stateDir);
      if (known && !lstat(known.#lockFile)) known.retire();
      return writers.get(stateDir) ?? writers.set(stateDir, new Writer(stateDir)).get(stateDir)!;
    } catch (error) {
      throw new ToolError(
        "failed",
        `The journal in ${journalFolder(stateDir)} cannot be opened: ${(error as Error).message}`,
        "Nothing was changed. Set CODEXTOOLS_STATE_DIR to a folder that you can write.",
      );
    }
  }

  private constructor(private readonly stateDir: string) {
    Deno.mkdirSync(underWayFolder(stateDir), { recursive: true, mode: 0o700 });
    this.#lockFile = join(writersFolder(stateDir), this.id);
    this.#lock = takeOverFrom(stateDir, this.id)!;
    const options = { create: true, read: true, write: true, mode: 0o600 };
    this.#counterFile = Deno.openSync(join(journalFolder(stateDir), "counters"), options);
    addEventListener("unload", this.#atExit);
  }

  /** Ids are times in base 36, nudged so that they always rise, also when the clock is set back. */
  proposeId(): string {
    return Math.max(Date.now(), (this.#counters[LAST_ID] || 0) + 1).toString(36).padStart(9, "0");
  }

  /**
   * False if another process has given out this id or a later one. Call it once the record is under way by
   * that name, which keeps everyone else from confirming the same id meanwhile.
   */
  confirmId(id: string): boolean {
    this.#load();
    if (this.#counters[LAST_ID] >= parseInt(id, 36)) return false;
    this.#counters[LAST_ID] = parseInt(id, 36);
    this.#counters[NEW_CHANGES]++;
    this.#save();
    return true;
  }

  /** After a proposed id turned out to be under way in another process. */
  skipId(id: string): void {
    this.#counters[LAST_ID] = parseInt(id, 36);
  }

  /** Pruning looks at every record, so it waits until enough has been added. True resets the counts. */
  isPruningDue(addedBytes: number): boolean {
    const counters = this.#counters;
    const isDue = (): boolean =>
      !(Date.now() - counters[PRUNED_AT] < PRUNE_AFTER.ms && counters[NEW_BYTES] < PRUNE_AFTER.bytes &&
        counters[NEW_CHANGES] < PRUNE_AFTER.changes);
    // The count of changes bounds what small ones add.
    if (addedBytes < PRUNE_AFTER.bytes / PRUNE_AFTER.changes && !isDue()) return false;
    this.#load();
    counters[NEW_BYTES] += addedBytes;
    const due = isDue();
    if (due) counters.set([Date.now(), 0, 0], PRUNED_AT);
    this.#save();
    return due;
  }

  /** Makes orphans of the records that we leave, so that anyone may recover them. The next change gets a new writer. */
  retire(): void {
    removeEventListener("unload", this.#atExit);
    writers.delete(this.stateDir);
    this.#counterFile.close();
    this.#lock[Symbol.dispose]();
    try {
      Deno.removeSync(this.#lockFile);
    } catch {
      // Pruning removes it later.
    }
  }

  #load(): void {
    this.#counterFile.seekSync(0, Deno.SeekMode.Start);
    this.#counterFile.readSync(new Uint8Array(this.#counters.buffer));
  }

  #save(): void {
    this.#counterFile.seekSync(0, Deno.SeekMode.Start);
    writeFully(this.#counterFile, new Uint8Array(this.#counters.buffer));
  }
}
