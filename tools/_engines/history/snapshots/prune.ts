import { join } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { lstat, namesIn, removeIfThere } from "#base/files/entries.ts";
import { FileLock } from "#base/files/file_lock.ts";
import { isExpired, MAX_INLINE_FILE, ownBytesBelow, recordsToDrop } from "../../transaction/internals.ts";
import { snapshotsInUse } from "./open_commands.ts";
import { type SnapshotBody, storesFolder } from "./records.ts";
import type { Store } from "./store.ts";
import type { TreeEntry } from "./tree.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const MIN_GROWTH = 64 * 1024 * 1024;

/** The name of the checkpoint that a hook takes before each prompt. */
export const PROMPT_CHECKPOINT = "prompt";

/** Pruning reads every record, so it waits for a day to pass, the pack to grow by a quarter, or a large file to come. */
export async function pruneIfDue(store: Store, stateDir: string): Promise<void> {
  const { pack, largeFolder } = store.contents;
  const { size, pruned } = pack;
  const isNewDay = Date.now() - pruned.time > DAY_MS;
  const hasNewLargeFile = (lstat(largeFolder)?.mtime?.getTime() ?? 0) > pruned.time;
  if (!isNewDay && !hasNewLargeFile && size - pruned.size < Math.max(MIN_GROWTH, pruned.size / 4)) return;
  if (isNewDay && pruned.time > 0) await pack.verify();
  // A new store has nothing to drop yet.
  if (pruned.time > 0 || store.records.ids().length > 1) await pruneStore(store);
  else pack.notePruned();
  removeAbandonedStores(stateDir);
}

/** The names of all that some snapshots and records refer to: hashes in the pack, and files beside it. */
export class Reachable {
  readonly names = new Set<string>();
  /** What they take on the disk. */
  bytes = 0;
  readonly #walked = new Set<string>();
  readonly #pacer = new Pacer();

  constructor(private readonly store: Store) {}

  async addTree(hash: string): Promise<void> {
    if (this.#walked.has(hash)) return;
    if (this.#pacer.isOver) await this.#pacer.pass();
    this.#walked.add(hash);
    this.#add(hash, 0);
    const listing = await Promise.try(() => this.store.listings.read(hash)).catch(() => []);
    for (const entry of listing) await this.#addEntry(entry);
  }

  async addBody(body: SnapshotBody): Promise<void> {
    const repositories = [...body.repositories ?? [], ...body.repositoriesWrittenLater ?? []];
    if (body.tree) await this.addTree(body.tree);
    for (const { whole, objects } of repositories) {
      for (const entry of [whole?.before, whole?.after]) if (entry) await this.#addEntry(entry);
      if (objects) await this.addTree(objects.listing);
    }
    const differences = [
      body.differences,
      body.writtenLater ?? [],
      ...repositories.map(({ files }) => files),
    ];
    for (const { before, after } of differences.flat()) {
      for (const state of [before, after]) if (state.kind === "file") this.#add(state.hash, state.size);
    }
  }

  #addEntry({ kind, value, size }: TreeEntry): Promise<void> | void {
    if (kind === "directory") return this.addTree(value);
    if (kind === "file") this.#add(value, size);
    if (kind !== "object" || this.names.has(value)) return;
    this.names.add(value);
    if (value.endsWith(".pack")) this.bytes += ownBytesBelow(join(this.store.contents.objectsFolder, value));
  }

  #add(name: string, size: number): void {
    if (this.names.has(name)) return;
    const { pack, largeFolder } = this.store.contents;
    this.names.add(name);
    this.bytes += size > MAX_INLINE_FILE ? ownBytesBelow(join(largeFolder, name)) : pack.sizeOf(name);
  }
}

/** Drops the records beyond the limits, and then all that nothing refers to or that is `unwanted`. */
export async function pruneStore(store: Store, unwanted?: Set<string>): Promise<void> {
  const { contents, records, folder } = store;
  async function reach(ids: string[], each?: (id: string, bytes: number) => void): Promise<Reachable> {
    const reachable = new Reachable(store);
    for (const hash of [contents.pack.latest ?? [], snapshotsInUse(folder)].flat()) {
      await reachable.addTree(hash);
    }
    for (const id of ids) {
      const { bytes } = reachable;
      // A damaged record stays in the history until it is old, so that no undo passes over it.
      await reachable.addBody(await Promise.try(() => records.body(id)).catch(() => ({ differences: [] })));
      each?.(id, reachable.bytes - bytes);
    }
    return reachable;
  }

  // A record's size is what it needs beyond the newer ones.
  const sized: { id: string; time: number; bytes: number; isNamed: boolean }[] = [];
  const names = new Set(["", PROMPT_CHECKPOINT]);
  let kept = await reach(records.ids(), (id, bytes) => {
    const { kind, label } = records.summary(id);
    sized.push({ id, time: parseInt(id, 36), bytes, isNamed: kind === "checkpoint" && !names.has(label) });
    if (kind === "checkpoint") names.add(label);
  });
  const dropped = recordsToDrop(sized);
  for (const { id } of dropped) records.remove(id);
  if (dropped.size > 0) kept = await reach(records.ids());
  const wanted = unwanted ? kept.names.difference(unwanted) : kept.names;
  for (const held of [contents.largeFolder, contents.objectsFolder]) {
    for (const name of namesIn(held)) if (!wanted.has(name)) removeIfThere(join(held, name));
  }
  await contents.pack.keepOnly(wanted, dropped.size === 0 && !unwanted);
}

/** A store that nobody has used for longer than records are kept goes whole. No store goes for another's size. */
function removeAbandonedStores(stateDir: string): void {
  for (const name of namesIn(storesFolder(stateDir)).filter((each) => !each.endsWith(".lock"))) {
    const folder = join(storesFolder(stateDir), name);
    const usedAt = Math.max(
      0,
      ...namesIn(folder).map((each) => lstat(join(folder, each))?.mtime?.getTime() ?? 0),
    );
    using lock = isExpired(usedAt) ? FileLock.tryToTake(`${folder}.lock`) : undefined;
    if (lock) removeIfThere(folder, true);
  }
}
