import { dirname } from "node:path";
import { isWithin } from "#base/files/location.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { PathPolicy } from "../../../../policy/paths.ts";
import { MAX_CHANGE } from "../../transaction/limits.ts";
import { ABSENT, sameState, type State, stateOf } from "../../transaction/steps.ts";
import type { BeyondUndo, Difference } from "./difference.ts";
import { childPath, entryNamed, isRecorded, type Listings, type TreeEntry } from "./tree.ts";

export interface Comparison extends BeyondUndo {
  differences: Difference[];
}

function stateIn(entry: TreeEntry | undefined): State {
  if (!entry) return ABSENT;
  const { kind, value, mode, size, owner } = entry;
  if (kind === "file") return { kind, size, hash: value, mode, owner };
  return kind === "link" ? { kind, target: value } : { kind: "directory", mode };
}

function looksSame(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return !!a && !!b && a.size === b.size && a.mtime === b.mtime && a.mode === b.mode;
}

/** What a rename leaves as it is. The inode alone would not do, as a freed one is soon used again. */
function identityOf({ ino, size, mtime }: TreeEntry): string {
  return `${ino} ${size} ${mtime}`;
}

function mayWrite(paths: PathPolicy, path: string): boolean {
  try {
    paths.checkReal(path, "write");
    return true;
  } catch {
    return false;
  }
}

/** What differs between a snapshot and one that was taken just now. Denied paths are passed over in silence. */
export async function compare(
  listings: Listings,
  earlier: string,
  now: string,
  paths: PathPolicy,
): Promise<Comparison> {
  const found: Comparison = { differences: [], unrecorded: [], movedHeads: [] };
  const pacer = new Pacer();
  /** The identities of unrecorded entries that are gone, and the entries that are new. */
  const vanished = new Set<string>();
  const arrived: [path: string, entry: TreeEntry][] = [];

  async function compareListings(
    folder: string,
    before: readonly TreeEntry[],
    after: readonly TreeEntry[],
  ): Promise<void> {
    for (const name of [...new Set([...before, ...after].map((entry) => entry.name))].sort()) {
      if (pacer.isOver) await pacer.pass();
      const [old, fresh] = [entryNamed(before, name), entryNamed(after, name)];
      const isSame = old && fresh && isRecorded(old) && old.kind === fresh.kind &&
        old.value === fresh.value &&
        old.mode === fresh.mode;
      if (old?.kind === "denied" && !fresh) vanished.add(identityOf(old));
      if (isSame || old === fresh || old?.kind === "denied" || fresh?.kind === "denied") continue;
      const path = childPath(folder, name);
      if (!paths.isDenied(path)) await compareEntries(path, old, fresh);
    }
  }

  async function compareEntries(path: string, old?: TreeEntry, fresh?: TreeEntry): Promise<void> {
    if (old?.kind === "repository" && fresh?.kind === "repository") {
      if (old.value !== fresh.value) found.movedHeads.push(dirname(path));
      return;
    }
    // A file that has outgrown the limit can still get its old bytes back, if undo can keep the new ones.
    const hasGrown = old && isRecorded(old) && fresh?.kind === "large" && fresh.size <= MAX_CHANGE.bytes;
    if (!hasGrown && [old, fresh].some((entry) => entry && !isRecorded(entry))) {
      if (looksSame(old, fresh)) return;
      found.unrecorded.push(path);
      if (old && !isRecorded(old)) vanished.add(identityOf(old));
      return;
    }
    if (fresh && !old) arrived.push([path, fresh]);
    const [before, after] = [stateIn(old), hasGrown ? await stateOf(path) : stateIn(fresh)];
    if (!sameState(before, after)) {
      if (mayWrite(paths, path)) found.differences.push({ path, before, after });
      else found.unrecorded.push(path);
    }
    const inside = await listings.below(fresh);
    const count = found.differences.length;
    await compareListings(path, await listings.below(old), inside);
    // A new folder that holds only what is not recorded could never be removed.
    const isStuck = !old && inside.length > 0 && found.differences.length === count;
    if (isStuck && found.differences.at(-1)?.path === path) found.differences.pop();
  }

  if (earlier !== now) await compareListings("", await listings.read(earlier), await listings.read(now));
  // What was moved out of an unrecorded place cannot be put back there, so undo must not remove it either.
  for (const [moved, entry] of vanished.size > 0 ? arrived : []) {
    if (!vanished.has(identityOf(entry))) continue;
    found.differences = found.differences.filter(({ path }) => !isWithin(path, moved));
    found.unrecorded.push(moved);
  }
  return found;
}
