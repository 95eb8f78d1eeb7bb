import { dirname, join } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { Pacer } from "#base/async/waiting.ts";
import { removeIfThere } from "../../transaction/apply.ts";
import { FileLock } from "#base/files/file_lock.ts";
import { namesIn } from "../../transaction/under_way.ts";
import { SNAPSHOTS_KEEP } from "./limits.ts";
import { snapshotsInUse } from "./running.ts";
import type { Store } from "./store.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const MIN_GROWTH = 64 * 1024 * 1024;

/** Pruning reads every record, so it waits for a day to pass or the pack to grow by a quarter. */
export async function pruneIfDue(store: Store): Promise<void> {
  const { size, pruned } = store.pack;
  if (Date.now() - pruned.time < DAY_MS && size - pruned.size < Math.max(MIN_GROWTH, pruned.size / 4)) return;
  await pruneStore(store);
  pruneOtherStores(store.folder);
}

function isExpired(time: number): boolean {
  return Date.now() - time > SNAPSHOTS_KEEP.days * DAY_MS;
}

async function pruneStore({ folder, pack, listings, records }: Store): Promise<void> {
  const pacer = new Pacer();
  const kept = new Set<string>();
  const walked = new Set<string>();
  let bytes = 0;

  const keep = (hash: string): void => {
    if (!kept.has(hash)) bytes += pack.sizeOf(hash);
    kept.add(hash);
  };
  async function keepTree(hash: string): Promise<void> {
    if (walked.has(hash)) return;
    if (pacer.isOver) await pacer.pass();
    walked.add(hash);
    keep(hash);
    for (const { kind, value } of await listings.read(hash).catch(() => [])) {
      if (kind === "file") keep(value);
      else if (kind === "directory") await keepTree(value);
    }
  }
  /** False for a record that is damaged. */
  async function keepRecord(id: string): Promise<boolean> {
    const body = await Promise.try(() => records.body(id)).catch(() => undefined);
    if (body?.tree) await keepTree(body.tree);
    for (const { before, after } of [...body?.differences ?? [], ...body?.writtenLater ?? []]) {
      for (const state of [before, after]) if (state.kind === "file") keep(state.hash);
    }
    return body !== undefined;
  }

  for (const hash of [pack.latest ?? [], snapshotsInUse(folder)].flat()) await keepTree(hash);
  let hasDropped = false;
  for (const [index, id] of records.ids().entries()) {
    if (pacer.isOver) await pacer.pass();
    const isWanted = !isExpired(parseInt(id, 36)) && index < SNAPSHOTS_KEEP.recordsPerWorkspace &&
      (index === 0 || bytes < SNAPSHOTS_KEEP.bytesPerWorkspace);
    if (isWanted && await keepRecord(id)) continue;
    records.remove(id);
    hasDropped = true;
  }
  await pack.keepOnly(kept, !hasDropped);
}

/** Removes whole stores: those unused for too long, and then those unused for longest until the rest fit. */
function pruneOtherStores(own: string): void {
  const parent = dirname(own);
  const all = namesIn(parent).filter((name) => !name.endsWith(".lock")).map((name) => {
    const folder = join(parent, name);
    const infos = namesIn(folder).flatMap((each) => lstat(join(folder, each)) ?? []);
    const usedAt = folder === own ? Infinity : Math.max(0, ...infos.map((info) => info.mtime!.getTime()));
    return { folder, usedAt, size: infos.reduce((sum, info) => sum + info.size, 0) };
  });
  let bytes = 0;
  for (const { folder, usedAt, size } of all.sort((a, b) => b.usedAt - a.usedAt)) {
    bytes += size;
    if (folder === own || (bytes <= SNAPSHOTS_KEEP.bytesInAll && !isExpired(usedAt))) continue;
    using lock = FileLock.tryToTake(`${folder}.lock`);
    if (lock && (isExpired(usedAt) || snapshotsInUse(folder).length === 0)) removeIfThere(folder, true);
  }
}
