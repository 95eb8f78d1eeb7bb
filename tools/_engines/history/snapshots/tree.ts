// A snapshot is a tree of listings, each stored under its hash, so two snapshots share every folder that is
// the same in both. The top listing names what the snapshot covers, by absolute paths.
import { sep } from "node:path";
import { isWithin } from "#base/files/location.ts";
import { utf8 } from "#base/text/strings.ts";
import { ABSENT, type State } from "../../transaction/internals.ts";
import type { GitFolder } from "../../git/state/mod.ts";
import type { Pack } from "./pack.ts";

/**
 * Why an entry's content is not in the snapshot. "large" is over the budget, and "repository" belongs to another
 * version control system than git. Format 1 also left out git, and much that was "ignored".
 */
export type Omission = "cache" | "large" | "denied" | "repository" | "unreadable" | "ignored";

/** One name in a listing. Listings are stored as JSON, so this shape is part of the store's format. */
export interface TreeEntry {
  name: string;
  /** An "object" is git's, and kept by a link. "absent" stands in the top listing for a path with nothing at it. */
  kind: "file" | "link" | "directory" | "object" | "absent" | Omission;
  /** The hash of a file or a listing, a link's target, or an object's full name. For an omission, what it is. */
  value: string;
  mode: number;
  size: number;
  mtime: number;
  /** 0 if the entry was so new that a further change might leave all these figures as they are. */
  ctime: number;
  ino: number;
  /** User and group, when they are not ours. */
  owner?: [number, number];
  /** Only a git folder has it: its time of birth, or 1. It tells a repository from a new one at the same path. */
  gitBorn?: number;
  isDatabase?: boolean;
}

export type Listing = readonly TreeEntry[];

export function isRecorded({ kind }: TreeEntry): boolean {
  return kind === "file" || kind === "directory" || kind === "link" || kind === "object" || kind === "absent";
}

/** For an entry that is recorded, and is no object. */
export function stateIn(entry: TreeEntry | undefined): State {
  if (!entry || entry.kind === "absent") return ABSENT;
  const { kind, value, mode, size, owner } = entry;
  if (kind === "file") return { kind, size, hash: value, mode, owner };
  return kind === "link" ? { kind, target: value } : { kind: "directory", mode };
}

export function bareEntry(name: string, kind: TreeEntry["kind"], value = ""): TreeEntry {
  return { name, kind, value, mode: 0, size: 0, mtime: 0, ctime: 0, ino: 0, owner: undefined };
}

/** `join` without its normalising, which shows in a walk of many files. The top listing's folder is "". */
export function childPath(folder: string, name: string): string {
  return folder === "" ? name : folder + sep + name;
}

export function byName(a: TreeEntry, b: TreeEntry): number {
  return a.name < b.name ? -1 : 1;
}

/** Listings are sorted by name. */
export function entryNamed(listing: Listing, name: string): TreeEntry | undefined {
  for (let low = 0, high = listing.length; low < high;) {
    const middle = (low + high) >> 1;
    if (listing[middle].name === name) return listing[middle];
    if (listing[middle].name < name) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

/** Reads and writes listings, and remembers them for as long as the process lives. */
export class Listings {
  readonly #known = new Map<string, Listing>();

  constructor(private readonly pack: Pack) {}

  read(hash: string): Listing {
    let listing = this.#known.get(hash);
    if (!listing) {
      listing = JSON.parse(new TextDecoder().decode(this.pack.require(hash, "a folder's listing")));
      this.#known.set(hash, listing!);
    }
    return listing!;
  }

  /** What a folder holds; nothing for any other entry. */
  below(entry: TreeEntry | undefined): Listing {
    return entry?.kind === "directory" ? this.read(entry.value) : [];
  }

  /** The entry at these names below a listing. If the way leads through an omission, that is the answer. */
  find(listing: Listing, names: string[]): TreeEntry | undefined {
    let entry = entryNamed(listing, names[0]);
    for (const name of names.slice(1)) {
      if (entry && isRecorded(entry)) entry = entryNamed(this.below(entry), name);
    }
    return entry;
  }

  /** What a snapshot has at an absolute path; undefined if it does not cover that. */
  stateAt(top: Listing, path: string): State | undefined {
    const root = top.find(({ name }) => isWithin(path, name));
    if (!root) return undefined;
    const entry = this.find(top, [root.name, ...path.slice(root.name.length).split(sep).filter(Boolean)]);
    return !entry || (isRecorded(entry) && entry.kind !== "object") ? stateIn(entry) : undefined;
  }

  /** Every entry below a listing with its path, each folder before what it holds. */
  *walk(folder: string, listing: Listing): Generator<[string, TreeEntry]> {
    for (const entry of listing) {
      const path = childPath(folder, entry.name);
      yield [path, entry];
      if (entry.kind === "directory") yield* this.walk(path, this.below(entry));
    }
  }

  /** A stored git folder, by the hash of its listing. */
  gitFolder(hash: string | undefined): GitFolder {
    const find = (name: string): TreeEntry | undefined =>
      hash ? this.find(this.read(hash), name.split("/")) : undefined;
    return {
      read: (name) => {
        const entry = find(name);
        return Promise.resolve(entry?.kind === "file" ? this.pack.read(entry.value) : undefined);
      },
      names: (name) =>
        (name === "" && hash ? this.read(hash) : this.below(find(name))).map((each) => each.name),
    };
  }

  add(listing: Listing): string {
    const hash = this.pack.add(utf8(JSON.stringify(listing)));
    this.#known.set(hash, listing);
    return hash;
  }

  /** Keeps a long-lived server's memory in proportion to the workspace. */
  forgetBeyond(count: number): void {
    if (this.#known.size > count) this.#known.clear();
  }
}
