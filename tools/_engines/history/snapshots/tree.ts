// A snapshot is a tree of listings, each stored under its hash, so two snapshots share every folder that is
// the same in both. The top listing names the workspace's folders by their absolute paths.
import { sep } from "node:path";
import { utf8 } from "#base/text/strings.ts";
import type { Pack } from "./pack.ts";

/** Why an entry's content is not in the snapshot. */
export type Omission = "ignored" | "large" | "denied" | "repository" | "unreadable";

/** One name in a listing. Listings are stored as JSON, so this shape is part of the store's format. */
export interface TreeEntry {
  name: string;
  kind: "file" | "link" | "directory" | Omission;
  /** The hash of a file or a listing, a link's target, or where a repository's HEAD points. */
  value: string;
  mode: number;
  size: number;
  mtime: number;
  /** 0 if the entry was so new that a further change might leave all these figures as they are. */
  ctime: number;
  ino: number;
  /** User and group, when they are not ours. */
  owner?: [number, number];
}

export function isRecorded({ kind }: TreeEntry): boolean {
  return kind === "file" || kind === "directory" || kind === "link";
}

/** `join` without its normalising, which shows in a walk of many files. The top listing's folder is "". */
export function childPath(folder: string, name: string): string {
  return folder === "" ? name : folder + sep + name;
}

/** Listings are sorted by name. */
export function entryNamed(listing: readonly TreeEntry[], name: string): TreeEntry | undefined {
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
  readonly #known = new Map<string, readonly TreeEntry[]>();

  constructor(private readonly pack: Pack) {}

  async read(hash: string): Promise<readonly TreeEntry[]> {
    let listing = this.#known.get(hash);
    if (!listing) {
      listing = JSON.parse(new TextDecoder().decode(await this.pack.read(hash, "a folder's listing")));
      this.#known.set(hash, listing!);
    }
    return listing!;
  }

  /** What a folder holds; nothing for any other entry. */
  async below(entry: TreeEntry | undefined): Promise<readonly TreeEntry[]> {
    return entry?.kind === "directory" ? this.#known.get(entry.value) ?? await this.read(entry.value) : [];
  }

  async add(listing: TreeEntry[]): Promise<string> {
    const hash = await this.pack.add(utf8(JSON.stringify(listing)));
    this.#known.set(hash, listing);
    return hash;
  }

  /** Keeps a long-lived server's memory in proportion to the workspace. */
  forgetBeyond(count: number): void {
    if (this.#known.size > count) this.#known.clear();
  }
}
