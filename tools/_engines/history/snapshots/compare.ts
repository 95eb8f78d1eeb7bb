import { Pacer } from "#base/async/waiting.ts";
import { lstat } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import type { PathPolicy } from "../../../../policy/paths.ts";
import { sameState, type State, stateOf } from "../../transaction/internals.ts";
import { databaseOf, filesOfDatabase, holdsNoData } from "../databases.ts";
import { GitComparer } from "./compare_git.ts";
import type { Comparison, Difference } from "./records.ts";
import type { Store } from "./store.ts";
import { childPath, entryNamed, isRecorded, type Listing, stateIn, type TreeEntry } from "./tree.ts";

/** A file's time may lag the clock by a tick. */
const CLOCK_STEP_MS = 25;

export interface CompareOptions {
  /** Denied paths are passed over in silence. */
  paths: PathPolicy;
  /** The git folder of the workspace. */
  ownGitFolder?: string;
  /** When the earlier snapshot was begun. Absent if the later one is not of the files as they are now. */
  since?: number;
}

function looksSame(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return !!a && !!b && a.size === b.size && a.mtime === b.mtime && a.mode === b.mode;
}

function isSame(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a === b ||
    (!!a && !!b && isRecorded(a) && a.kind === b.kind && a.value === b.value && a.mode === b.mode);
}

/** What differs between two top listings. */
export async function compare(
  store: Store,
  earlier: Listing,
  later: Listing,
  options: CompareOptions,
): Promise<Comparison> {
  const { listings, contents } = store;
  const { paths, since } = options;
  const found: Comparison = {
    differences: [],
    repositories: [],
    unrecorded: [],
    lostCaches: [],
    onlyCopies: [],
  };
  const git = new GitComparer(listings, earlier.map(({ name }) => name), options.ownGitFolder);
  const pacer = new Pacer();
  /** The inodes and contents that recorded files have lost, which explain a new file that is old. */
  const released = new Set<string | number>();
  const arrived: [path: string, entry: TreeEntry][] = [];
  let hasLostUnrecorded = false;

  async function compareListings(folder: string, before: Listing, after: Listing): Promise<void> {
    const names = [...new Set([...before, ...after].map(({ name }) => name))].sort();
    const sidesOf = (name: string) => [entryNamed(before, name), entryNamed(after, name)] as const;
    const changed = new Set(names.filter((name) => !isSame(...sidesOf(name))));
    // All of a database's files are listed when its data has changed, and none when one of them cannot be restored.
    const databases = new Set(
      [...changed].map(databaseOf).filter((name) => sidesOf(name).some((each) => each?.isDatabase)),
    );
    for (const files of databases.values().map(filesOfDatabase)) {
      const hasNewData = files.some((name) =>
        changed.has(name) && !sidesOf(name).every((entry) => holdsNoData(name, entry?.size ?? 0))
      );
      const isWhole = await areAllRestorable(files.flatMap((name) => entryNamed(before, name) ?? []));
      for (const name of files) {
        if (hasNewData && isWhole) changed.add(name);
        else changed.delete(name);
      }
      if (hasNewData && !isWhole && !looksSame(...sidesOf(files[0]))) {
        found.unrecorded.push(childPath(folder, files[0]));
      }
    }
    for (const name of names.filter((each) => changed.has(each))) {
      if (pacer.isOver) await pacer.pass();
      const [path, [old, fresh]] = [childPath(folder, name), sidesOf(name)];
      if (old?.kind === "denied" || fresh?.kind === "denied" || paths.isDenied(path)) continue;
      await compareEntries(path, old, fresh, databases.has(databaseOf(name)));
    }
  }

  async function areAllRestorable(entries: TreeEntry[]): Promise<boolean> {
    for (const entry of entries) {
      if (!isRecorded(entry)) return false;
      // A file that is kept only by a link is lost when it is overwritten in place.
      if (entry.kind === "file" && !await contents.has({ size: entry.size, hash: entry.value })) return false;
    }
    return true;
  }

  async function compareEntries(
    path: string,
    old?: TreeEntry,
    fresh?: TreeEntry,
    isPinned = false,
  ): Promise<void> {
    if (old?.kind === "absent") old = undefined;
    if (fresh?.kind === "absent") fresh = undefined;
    if (old && !await areAllRestorable([old])) return noteUnrecorded(path, old, fresh);
    if (old?.gitBorn || fresh?.gitBorn) {
      return void found.repositories.push(...await git.compare(path, old, fresh));
    }
    const isOmitted = fresh !== undefined && !isRecorded(fresh);
    if (isOmitted && !old) return void (fresh!.kind === "large" && found.unrecorded.push(path));
    // What was recorded can be put back in the place of anything, such as a FIFO or a file that cannot be read.
    const after = isOmitted ? await stateOnDisk(path, fresh!) : stateIn(fresh);
    const before = stateIn(old);
    if (isPinned || !sameState(before, after)) found.differences.push({ path, before, after });
    if (old?.kind === "file") released.add(old.ino).add(old.value);
    if (fresh?.kind === "file" && !old) arrived.push([path, fresh]);
    if (isOmitted && after.kind === "directory") return;
    const inside = listings.below(fresh);
    const countOf = (): number => found.differences.length + found.repositories.length;
    const count = countOf();
    await compareListings(path, listings.below(old), inside);
    // A new folder that holds only what is not recorded could never be removed.
    const isStuck = !old && inside.length > 0 && countOf() === count;
    if (isStuck && found.differences.at(-1)?.path === path) found.differences.pop();
  }

  function stateOnDisk(path: string, { value, mode }: TreeEntry): Promise<State> | State {
    if (value === "directory") return { kind: "directory", mode };
    return since === undefined
      ? { kind: "special" }
      : stateOf(path).catch((): State => ({ kind: "special" }));
  }

  function noteUnrecorded(path: string, old: TreeEntry, fresh: TreeEntry | undefined): void {
    if (old.kind === "cache") return void (fresh || found.lostCaches.push(path));
    // A socket or a FIFO holds nothing, and another version control system writes to its folder at every look.
    if (old.value === "special" || (fresh && old.kind === "repository") || looksSame(old, fresh)) return;
    found.unrecorded.push(path);
    hasLostUnrecorded ||= !fresh || old.value === "directory";
  }

  /** A new file that is older than the earlier snapshot was moved in, from a place that it may not cover. */
  function isOnlyCopy([path, { ino, value }]: [string, TreeEntry]): boolean {
    if (released.has(value)) return false;
    const info = since === undefined ? undefined : lstat(path);
    const age = (info?.birthtime?.getTime() || info?.mtime?.getTime()) ?? Infinity;
    return hasLostUnrecorded ||
      (age < since! - CLOCK_STEP_MS && !released.has(ino) && (info!.nlink ?? 1) === 1);
  }

  await compareListings("", earlier, later);
  found.onlyCopies = arrived.filter(isOnlyCopy).map(([path]) => path);
  return found;
}

export interface ChangedPath {
  path: string;
  status: "added" | "deleted" | "modified";
}

export function statusOf(before: State, after: State): ChangedPath["status"] {
  return before.kind === "absent" ? "added" : after.kind === "absent" ? "deleted" : "modified";
}

/** The paths worth naming: a folder that came or went is implied by what it holds, and a database by its main file. */
export function changedPathsOf(differences: Difference[]): ChangedPath[] {
  const all = new Set(differences.map(({ path }) => path));
  return differences.flatMap(({ path, before, after }, index) => {
    const status = statusOf(before, after);
    const next = differences[index + 1];
    const isImplied = (status !== "modified" && next && isWithin(next.path, path)) ||
      (databaseOf(path) !== path && all.has(databaseOf(path)));
    return isImplied ? [] : { path, status };
  });
}
