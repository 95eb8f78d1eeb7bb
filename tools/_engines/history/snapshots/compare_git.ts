// What two snapshots of a git folder differ in, by meaning.
import { dirname, join } from "node:path";
import { isWithin } from "#base/files/location.ts";
import {
  commitOf,
  type GitFolder,
  hashBytesOf,
  isGitFolder,
  isObjectName,
  readIndex,
  readRefs,
  refChangesBetween,
  type RefMove,
  roleOf,
  sameEntries,
  textIn,
} from "../../git/state/mod.ts";
import { sameState } from "../../transaction/internals.ts";
import type { RepositoryChange } from "./records.ts";
import { entryNamed, isRecorded, type Listings, stateIn, type TreeEntry } from "./tree.ts";

interface Sides {
  path: string;
  old: TreeEntry;
  fresh: TreeEntry;
}

/** A remote's branches are only a copy of what the remote has, so nothing but their deletion is taken back. */
export function isOwnMove({ name, after }: RefMove): boolean {
  return !name.startsWith("refs/remotes/") || after === undefined;
}

export class GitComparer {
  constructor(
    private readonly listings: Listings,
    private readonly roots: string[],
    private readonly ownGitFolder: string | undefined,
  ) {}

  /** One change for the folder, and one for each submodule and worktree in it. `outer` is the git folder around it. */
  async compare(
    path: string,
    old?: TreeEntry,
    fresh?: TreeEntry,
    outer?: Sides,
  ): Promise<RepositoryChange[]> {
    const [oldNames, freshNames] = [old, fresh].map((entry) =>
      this.listings.below(entry).map(({ name }) => name)
    );
    const isWorktree = [...oldNames, ...freshNames].includes("commondir");
    const isOurs = await this.#isOurs(path, fresh ?? old!, isWorktree, outer);
    const objectsIn = isWorktree ? outer : old?.kind === "directory" ? { path, old } : undefined;
    const objects = objectsIn && { path: objectsIn.path, listing: objectsIn.old.value };
    const change: RepositoryChange = { path, refs: [], files: [], objects, changedAt: fresh?.mtime ?? 0 };
    const isSameRepository = old && fresh && old.gitBorn === fresh.gitBorn && isGitFolder(oldNames) &&
      isGitFolder(freshNames) && oldNames.includes("reftable") === freshNames.includes("reftable");
    // A worktree that was added elsewhere would be broken by an undo that cannot remove its files.
    if (!isSameRepository) return old || isOurs ? [{ ...change, whole: { before: old, after: fresh } }] : [];

    const sides = { path, old, fresh };
    const [before, after] = [old, fresh].map(({ value }) => this.listings.gitFolder(value));
    const common = isWorktree && outer ? this.listings.gitFolder(outer.fresh.value) : after;
    const inner: RepositoryChange[] = [];
    let mayHaveMovedRefs = false;
    let [hasLostObjects, hasNewPack] = [false, false];
    change.changedAt = 0;
    for (const [name, a, b] of this.#differing("", old, fresh)) {
      const [role, full] = [roleOf(name), join(path, name)];
      if (a?.gitBorn || b?.gitBorn) inner.push(...await this.compare(full, a, b, sides));
      else if (isObjectName(name.split("/").at(-1)!)) {
        hasLostObjects ||= !b && !name.endsWith(".keep");
        hasNewPack ||= !a && name.endsWith(".pack");
      } else if (role === "refs") mayHaveMovedRefs = true;
      else if (!role || [a, b].some((entry) => entry && !isRecorded(entry))) continue;
      else if (role === "index" ? name === "index" && isOurs : role === "settings" || isOurs) {
        if (name === "index" && await stageTheSame(before, after, common)) continue;
        // With a new time, the index would vouch for a file that was edited in the second in which it was written.
        const was = { ...stateIn(a), ...name === "index" && a && { mtime: a.mtime } };
        if (!sameState(was, stateIn(b))) change.files.push({ path: full, before: was, after: stateIn(b) });
      }
      if (role) change.changedAt = Math.max(change.changedAt, b?.mtime ?? 0);
    }
    if (hasLostObjects && !hasNewPack) change.lostObjects = true;
    if (!mayHaveMovedRefs && change.files.length === 0 && !change.lostObjects) return inner;

    const refs = await readRefs(after);
    if (mayHaveMovedRefs) {
      const { refs: moves, stash } = refChangesBetween(await readRefs(before), refs);
      const elsewhere = await this.#branchesInUseElsewhere(sides, isOurs);
      change.refs = moves.filter((move) => isOwnMove(move) && !elsewhere.has(move.name));
      change.stash = stash;
    }
    change.head = refs.values.get("HEAD");
    change.commit = commitOf(refs, common === after ? refs : await readRefs(common));
    const hasChanged = change.refs.length > 0 || change.stash || change.files.length > 0 ||
      change.lostObjects;
    return hasChanged ? [change, ...inner] : inner;
  }

  /** Whether the snapshot covers the files that this git folder's HEAD and index are about. */
  async #isOurs(path: string, entry: TreeEntry, isWorktree: boolean, outer?: Sides): Promise<boolean> {
    if (path === this.ownGitFolder) return true;
    const pointer = isWorktree
      ? (await textIn(this.listings.gitFolder(entry.value), "gitdir")).trim()
      : undefined;
    const workTree = dirname(
      pointer ? join(pointer.startsWith(".") ? path : "", pointer) : outer?.path ?? path,
    );
    return this.roots.some((root) => isWithin(workTree, root));
  }

  /** Someone else may be working in another worktree, and that branch's moves are not this command's. */
  async #branchesInUseElsewhere(sides: Sides, isOurs: boolean): Promise<Set<string>> {
    const { path, fresh } = sides;
    const foreign = isOurs ? [] : [fresh];
    for (const entry of this.listings.below(entryNamed(this.listings.below(fresh), "worktrees"))) {
      if (entry.gitBorn && !await this.#isOurs(join(path, "worktrees", entry.name), entry, true)) {
        foreign.push(entry);
      }
    }
    const branches = new Set(isOurs ? [] : ["HEAD"]);
    for (const { value } of foreign) {
      branches.add(
        (await readRefs(this.listings.gitFolder(value))).values.get("HEAD")?.slice("ref: ".length) ?? "",
      );
    }
    return branches;
  }

  /** The entries that differ, with their names from the git folder on. It does not enter an inner git folder. */
  *#differing(
    prefix: string,
    old?: TreeEntry,
    fresh?: TreeEntry,
  ): Generator<[string, TreeEntry?, TreeEntry?]> {
    const [before, after] = [this.listings.below(old), this.listings.below(fresh)];
    for (const name of [...new Set([...before, ...after].map((entry) => entry.name))].sort()) {
      const [a, b] = [entryNamed(before, name), entryNamed(after, name)];
      if (a && b && a.kind === b.kind && a.value === b.value && a.mode === b.mode) continue;
      yield [prefix + name, a, b];
      if (!a?.gitBorn && !b?.gitBorn) yield* this.#differing(`${prefix}${name}/`, a, b);
    }
  }
}

/** Whether two git folders' indexes stage the same. `common` has the config. */
export async function stageTheSame(a: GitFolder, b: GitFolder, common: GitFolder): Promise<boolean> {
  const hashBytes = hashBytesOf(await textIn(common, "config"));
  try {
    const [first, second] = await Promise.all(
      [a, b].map(async (each) => readIndex(await each.read("index"), hashBytes, each)),
    );
    return sameEntries(first, second);
  } catch {
    // One of them is damaged.
    return false;
  }
}
