import { join } from "node:path";
import { isMissing, ToolError } from "../../../policy/_base/errors.ts";
import { sleep } from "../../../policy/_base/waiting.ts";
import { writeFully } from "./content.ts";
import type { Journal } from "./journal.ts";

const MAX_WAIT_MS = 120_000;
const PRUNE_AFTER = { ms: 60 * 60 * 1000, bytes: 64 * 1024 * 1024, changes: 500 };
const [LAST_ID, PRUNED_AT, NEW_BYTES, NEW_CHANGES] = [0, 1, 2, 3];

let queue: Promise<unknown> = Promise.resolve();

/** What only the lock's holder may do. The lock file itself holds the counters for it. */
export class HeldLock {
  readonly #counters = new Float64Array(4);

  constructor(private readonly file: Deno.FsFile, private readonly journal: Journal) {
    file.readSync(new Uint8Array(this.#counters.buffer));
  }

  /** Ids are times in base 36, nudged so that they always rise, also when the clock is set back. */
  nextId(): string {
    this.#counters[LAST_ID] = Math.max(Date.now(), (this.#counters[LAST_ID] || 0) + 1);
    this.#counters[NEW_CHANGES]++;
    this.#save();
    return this.#counters[LAST_ID].toString(36).padStart(9, "0");
  }

  /** Pruning looks at every record, so it waits until enough has been added. */
  pruneIfDue(addedBytes: number): void {
    const counters = this.#counters;
    counters[NEW_BYTES] += addedBytes;
    const canWait = Date.now() - counters[PRUNED_AT] < PRUNE_AFTER.ms &&
      counters[NEW_BYTES] < PRUNE_AFTER.bytes &&
      counters[NEW_CHANGES] < PRUNE_AFTER.changes;
    if (!canWait) {
      this.journal.prune();
      counters.set([Date.now(), 0, 0], PRUNED_AT);
    }
    this.#save();
  }

  #save(): void {
    this.file.seekSync(0, Deno.SeekMode.Start);
    writeFully(this.file, new Uint8Array(this.#counters.buffer));
  }
}

/**
 * Runs `work` while no other call or process commits. One lock serves all workspaces, as they may overlap.
 * The system frees it when its holder dies, so a pending record found under it is always an orphan.
 */
export function withWriteLock<Value>(
  journal: Journal,
  signal: AbortSignal | undefined,
  work: (lock: HeldLock) => Promise<Value>,
): Promise<Value> {
  const turn = queue.then(async () => {
    signal?.throwIfAborted();
    using file = openLockFile(journal.folder);
    for (
      let waited = 0, pause = 1;
      !file.tryLockSync(true);
      waited += pause, pause = Math.min(2 * pause, 16)
    ) {
      if (waited > MAX_WAIT_MS) {
        const cause = "Another codextools process has been writing for two minutes.";
        throw new ToolError(
          "timeout",
          cause,
          "Nothing was changed. Try again, or see whether that process is suspended.",
        );
      }
      await sleep(pause, signal);
    }
    try {
      return await work(new HeldLock(file, journal));
    } finally {
      // Closing is not enough: a child that is just being forked holds a copy of the handle.
      file.unlockSync();
    }
  });
  queue = turn.catch(() => {});
  return turn;
}

function openLockFile(folder: string): Deno.FsFile {
  const open = (): Deno.FsFile =>
    Deno.openSync(join(folder, "lock"), { create: true, read: true, write: true, mode: 0o600 });
  try {
    try {
      return open();
    } catch (error) {
      if (!isMissing(error)) throw error;
      Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
      return open();
    }
  } catch (error) {
    const cause = `The journal in ${folder} cannot be opened: ${(error as Error).message}`;
    throw new ToolError(
      "failed",
      cause,
      "Nothing was changed. Set CODEXTOOLS_STATE_DIR to a folder that you can write.",
    );
  }
}
