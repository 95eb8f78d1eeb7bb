// The first half of a snapshot: it looks at every entry, and notes which files must be read. It reads none, so
// the budget can be applied before anything is copied.
import { basename, dirname } from "node:path";
import { once } from "#base/async/once.ts";
import { Pacer } from "#base/async/waiting.ts";
import { isWithin } from "#base/files/location.ts";
import type { Environment } from "#base/files/places.ts";
import { GROUP_ID, IS_WINDOWS, USER_ID } from "#base/system/platform.ts";
import { IgnoreRules, REPOSITORY_NAMES } from "../../git/mod.ts";
import { isGitFolder, isObjectName } from "../../git/state/mod.ts";
import { MAX_EDITED_FILE } from "../../transaction/internals.ts";
import { isCache, isNamedLikeCache } from "./caches.ts";
import { MAX_SNAPSHOT } from "./limits.ts";
import { type Facts, OpenFolder } from "./look.ts";
import {
  bareEntry,
  childPath,
  entryNamed,
  isRecorded,
  type Listing,
  type Listings,
  type TreeEntry,
} from "./tree.ts";

const OUR_TEMP_FILE = /^\.codextools-.*\.tmp$/;
/** Git's files that exist only while it runs. */
const GIT_PASSING = /\.lock$|^(tmp_|fsmonitor--daemon|gc\.pid$)/;

export interface WalkOptions {
  env: Environment;
  /** Absent when nothing can be denied. */
  isDenied?: (path: string, earlier: TreeEntry | undefined) => boolean;
  /** The workspace and the endangered paths. No folder that holds one is skipped as a cache. */
  wanted: string[];
  /** Folders to leave out, as there are too many entries. */
  leftOut: Set<string>;
  signal?: AbortSignal;
}

/** A file or an object that is not in the store yet. */
export interface Unread {
  entry: TreeEntry;
  /** The whole path would take more memory than all else that is known of the entry. */
  folder: string;
  /** The listing that it is part of. */
  siblings: TreeEntry[];
  /** An earlier snapshot has a file at this path, so the budget must not leave it out now. */
  wasRecorded: boolean;
}

export function pathOf({ folder, entry }: Unread): string {
  return childPath(folder, entry.name);
}

/** Thrown when a walk has met too many entries. It has the number in each large folder, as far as it got. */
export class TooManyEntries extends Error {
  readonly counts = new Map<string, number>();
}

/** A folder as earlier snapshots have it. What the baseline recorded or skipped stays so, whatever the rules are now. */
interface Earlier {
  latest: Listing;
  baseline: Listing;
}

type Area = "files" | "git" | "objects";

/** Walks one root. An entry that has not changed is given as the very object that the newest snapshot has for it. */
export class Walk {
  folderCount = 0;
  entryCount = 0;
  /** Of the files that are copied, whether now or by an earlier snapshot. */
  bytes = 0;
  readonly unread: Unread[] = [];
  /** Inner folders come before those that hold them. */
  readonly unsaved: [folder: TreeEntry, entries: TreeEntry[]][] = [];
  readonly rules: () => IgnoreRules;
  readonly #startedAt = Date.now();
  readonly #pacer: Pacer;
  readonly #tooMany = new TooManyEntries();

  constructor(
    private readonly listings: Listings,
    private readonly root: string,
    private readonly options: WalkOptions,
  ) {
    this.#pacer = new Pacer(options.signal);
    this.rules = once(() => new IgnoreRules(options.env, { from: root }));
  }

  /** `earlier` are top listings. Returns a listing with the one entry. */
  async run(earlier: Earlier): Promise<TreeEntry[]> {
    const entries = await this.#entries("", [this.root], earlier, "files");
    if (entries.length === 0) entries.push(bareEntry(this.root, "absent"));
    return entries;
  }

  async #entries(folder: string, names: string[], earlier: Earlier, area: Area): Promise<TreeEntry[]> {
    const { latest, baseline } = earlier;
    const entries: TreeEntry[] = [];
    const countBefore = this.entryCount;
    using opened = new OpenFolder(folder);
    try {
      for (let index = 0; index < names.length; index++) {
        if (++this.entryCount > MAX_SNAPSHOT.entries) throw this.#tooMany;
        if (this.entryCount % 256 === 0 && this.#pacer.isOver) await this.#pacer.pass();
        const name = names[index];
        const old = latest[index]?.name === name ? latest[index] : entryNamed(latest, name);
        if (area === "objects" && isObjectName(name)) {
          this.entryCount--;
          entries.push(old && isRecorded(old) ? old : this.#object(folder, name, entries));
          continue;
        }
        const facts = opened.look(name);
        if (facts === undefined) continue;
        const isDenied = this.options.isDenied?.(childPath(folder, name), old);
        if (facts === "unreadable") entries.push(bareEntry(name, isDenied ? "denied" : "unreadable"));
        else if (isDenied) entries.push(this.#entryFor(name, "denied", facts, old));
        else if (facts.type === "directory") {
          entries.push(
            await this.#folder(childPath(folder, name), name, facts, old, entryNamed(baseline, name), area),
          );
        } else if (facts.type === "file") {
          if (facts.size <= MAX_EDITED_FILE) this.bytes += facts.size;
          const entry = this.#entryFor(name, "file", facts, old);
          entries.push(entry);
          if (entry === old) continue;
          const wasRecorded = old?.kind === "file" || entryNamed(baseline, name)?.kind === "file";
          this.unread.push({ entry, folder, siblings: entries, wasRecorded });
        } else {
          const entry = this.#entryFor(name, facts.type === "link" ? "link" : "unreadable", facts, old);
          entries.push(
            entry === old || facts.type !== "link" ? entry : withTarget(entry, childPath(folder, name)),
          );
        }
      }
      return entries;
    } finally {
      const count = this.entryCount - countBefore;
      if (count > MAX_SNAPSHOT.entries / 200 && area === "files") this.#tooMany.counts.set(folder, count);
    }
  }

  #object(folder: string, name: string, siblings: TreeEntry[]): TreeEntry {
    // A loose object's folder has the first two letters of its id.
    const entry = bareEntry(name, "object", /^(.{38}|.{62})$/.test(name) ? basename(folder) + name : name);
    this.unread.push({ entry, folder, siblings, wasRecorded: false });
    return entry;
  }

  #entryFor(name: string, kind: TreeEntry["kind"], facts: Facts, old: TreeEntry | undefined): TreeEntry {
    const { type, mode, size, mtime, ctime, settlesAt, ino, uid, gid } = facts;
    const isUnchanged = old !== undefined && old.ctime === ctime && old.mtime === mtime &&
      old.size === size &&
      old.ino === ino && old.mode === mode && old.kind === kind && ctime !== 0;
    if (isUnchanged) return old;
    const owner: TreeEntry["owner"] = USER_ID === null || (uid === USER_ID && gid === GROUP_ID)
      ? undefined
      : [uid!, gid!];
    return {
      name,
      kind,
      value: type,
      mode,
      size,
      mtime,
      ctime: settlesAt < this.#startedAt ? ctime : 0,
      ino,
      owner,
    };
  }

  async #folder(
    path: string,
    name: string,
    looked: Facts,
    old: TreeEntry | undefined,
    before: TreeEntry | undefined,
    outer: Area,
  ): Promise<TreeEntry> {
    const facts = { ...looked };
    const omit = (why: TreeEntry["kind"]): TreeEntry => this.#entryFor(name, why, facts, old);
    const isRoot = path === this.root;
    if (!isRoot && outer === "files" && name !== ".git" && REPOSITORY_NAMES.has(name)) {
      return omit("repository");
    }
    if (before && /^(cache|large|ignored|repository)$/.test(before.kind)) return omit(before.kind);
    const isWanted = (): boolean => this.options.wanted.some((each) => isWithin(each, path));
    // Finding out again that it has too many entries would take a long walk at every command.
    if (this.options.leftOut.has(path) || (old?.kind === "large" && omit("large") === old && !isWanted())) {
      return omit("large");
    }
    const mayBeCache = outer === "files" && !isRoot && before?.kind !== "directory";
    if (mayBeCache && isNamedLikeCache(name) && isCache(path, [], this.rules) && !isWanted()) {
      return omit("cache");
    }

    this.folderCount++;
    const entry = this.#entryFor(name, "directory", facts, old);
    // Adding, removing or renaming a name changes the folder's own time, but not on every volume of Windows.
    const hasSameNames = entry === old && !IS_WINDOWS;
    const isLooseObjects = outer === "objects" && basename(dirname(path)) === "objects" &&
      name.length === 2 &&
      basename(dirname(dirname(path))) !== "lfs";
    if (hasSameNames && isLooseObjects) return old;
    const latest = this.listings.below(old);
    const names = hasSameNames ? latest.map((each) => each.name) : namesToRecord(path, name, outer);
    if (!names) return omit("unreadable");
    if (mayBeCache && !hasSameNames && isCache(path, names, this.rules) && !isWanted()) return omit("cache");

    const isGit = name === ".git" || (hasSameNames ? old.gitBorn !== undefined : isGitFolder(names));
    const isObjects = outer === "git" && name === "objects" && !isGit &&
      !/[\\/](refs|logs)[\\/]/.test(path.slice(this.root.length));
    const area = isObjects ? "objects" : isGit ? "git" : outer;
    const baseline = before?.value === old?.value ? latest : this.listings.below(before);
    const entries = await this.#entries(path, names, { latest, baseline: before ? baseline : [] }, area);
    const gitBorn = isGit ? facts.born || 1 : undefined;
    const isSame = entries.length === latest.length && entries.every((each, at) => each === latest[at]);
    if (isSame && entry === old && old.gitBorn === gitBorn) return old;
    const changed = { ...entry, gitBorn };
    this.unsaved.push([changed, entries]);
    return changed;
  }
}

function namesToRecord(folder: string, name: string, outer: Area): string[] | undefined {
  try {
    const names = [...new Set(Array.from(Deno.readDirSync(folder), (entry) => entry.name))].sort();
    // Beside its objects, git keeps only tables that it can make again, and the list of other object folders.
    if (outer === "objects") {
      return names.filter((each) => isObjectName(each) || /^(..|alternates)$/.test(each));
    }
    const isGit = outer === "git" || name === ".git";
    return names.filter((each) => !OUR_TEMP_FILE.test(each) && !(isGit && GIT_PASSING.test(each)));
  } catch {
    return undefined;
  }
}

function withTarget(entry: TreeEntry, path: string): TreeEntry {
  try {
    const target = Deno.readLinkSync(path);
    if (!target.includes("\ufffd")) return { ...entry, value: target };
  } catch {
    // It has gone meanwhile.
  }
  return { ...entry, kind: "unreadable" };
}
