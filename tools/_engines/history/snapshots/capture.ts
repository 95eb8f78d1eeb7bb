// Takes one snapshot: walks each root, leaves out what is over the budget, and stores the rest.
import { basename } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { ToolError } from "#base/errors.ts";
import { lstat } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import { digestOf, MAX_EDITED_FILE, modeOf, stampOf } from "../../transaction/internals.ts";
import { databaseOf, filesOfDatabase } from "../databases.ts";
import type { Contents } from "./contents.ts";
import { MAX_SNAPSHOT, SMALL_FILE } from "./limits.ts";
import { SecondReader } from "./second_reader.ts";
import { bareEntry, byName, entryNamed, type Listing, type Listings, type TreeEntry } from "./tree.ts";
import { pathOf, TooManyEntries, type Unread, Walk, type WalkOptions } from "./walk.ts";

const DATABASE_TRIES = 6;

export interface CaptureOptions extends Omit<WalkOptions, "leftOut"> {
  roots: string[];
  /** What a command is about to destroy. The budget never leaves it out. */
  endangered: string[];
  /** The top listing of the snapshot that this one will be compared with. */
  baseline?: Listing;
  progress(done: number, total: number, message: string): void;
}

export class Capture {
  folderCount = 0;
  readonly #pacer: Pacer;

  constructor(
    private readonly contents: Contents,
    private readonly listings: Listings,
    private readonly options: CaptureOptions,
  ) {
    this.#pacer = new Pacer(options.signal);
  }

  /** Returns the hash of the top listing. */
  async run(): Promise<string> {
    const { latest } = this.contents.pack;
    const earlier = {
      latest: latest ? this.listings.read(latest) : [],
      baseline: this.options.baseline ?? [],
    };
    const top: TreeEntry[] = [];
    for (const root of this.options.roots) {
      const [walk, entries] = await this.#walk(root, earlier);
      this.folderCount += walk.folderCount;
      await this.#store(walk, MAX_SNAPSHOT.bytes - this.#leaveOutFiles(walk));
      top.push(...entries.filter(({ name }) => name === root));
    }
    return this.listings.add(top.sort(byName));
  }

  /** Walks again without the largest folder for as long as there are too many entries. Ignored ones go first. */
  async #walk(root: string, earlier: Parameters<Walk["run"]>[0]): Promise<[Walk, TreeEntry[]]> {
    for (const leftOut = new Set<string>();;) {
      const walk = new Walk(this.listings, root, { ...this.options, leftOut });
      try {
        return [walk, await walk.run(earlier)];
      } catch (error) {
        if (!(error instanceof TooManyEntries)) throw error;
        const { counts } = error;
        const all = [...counts.keys()].filter((folder) => folder !== "" && folder !== root);
        const unwanted = all.filter((folder) => !this.options.wanted.some((each) => isWithin(each, folder)));
        const ignored = unwanted.filter((folder) => walk.rules().isIgnored(folder, true));
        const candidates = [ignored, unwanted, all].find(({ length }) => length > 0) ?? [];
        const most = Math.max(...candidates.map((folder) => counts.get(folder)!));
        // Of a folder and the one inside it that has nearly all its entries, the inner one goes.
        const [folder] = candidates.filter((each) => counts.get(each)! > most * 0.9).sort((a, b) =>
          b.length - a.length
        );
        if (folder) leftOut.add(folder);
        else {
          const cause = `${root} holds over ${
            MAX_SNAPSHOT.entries.toLocaleString("en-US")
          } entries in small folders.`;
          throw new ToolError("too_large", cause, "Work in a project's own folder.");
        }
      }
    }
  }

  /** Leaves out new files until the rest fit: large ones before small, ignored ones first, then by size. */
  #leaveOutFiles({ unread, bytes, rules }: Walk): number {
    if (bytes <= MAX_SNAPSHOT.bytes) return bytes;
    const candidates = unread.filter(({ entry, wasRecorded }) =>
      entry.kind === "file" && !wasRecorded && entry.size <= MAX_EDITED_FILE
    );
    const { small = [], large = [] } = Object.groupBy(
      candidates,
      ({ entry }) => entry.size <= SMALL_FILE ? "small" : "large",
    );
    const { endangered } = this.options;
    const leaveOut = (files: Unread[], total: number): number => {
      const ranked = files.filter((file) => !endangered.some((each) => isWithin(pathOf(file), each)))
        .map((file) => ({ entry: file.entry, isIgnored: rules().isIgnored(pathOf(file), false) }))
        .sort((a, b) => Number(b.isIgnored) - Number(a.isIgnored) || b.entry.size - a.entry.size);
      for (const { entry } of ranked) {
        if (total <= MAX_SNAPSHOT.bytes) break;
        entry.kind = "large";
        total -= entry.size;
      }
      return total;
    };
    const left = leaveOut(large, bytes);
    const smallBytes = small.reduce((sum, { entry }) => sum + entry.size, 0);
    return smallBytes > MAX_SNAPSHOT.bytes ? left - smallBytes + leaveOut(small, smallBytes) : left;
  }

  /** `room` is what the budget has left for files that turn out to need a copy, as no link can be made. */
  async #store({ unread, unsaved }: Walk, room: number): Promise<void> {
    const databases = new Map<string, TreeEntry[]>();
    using second = new SecondReader(unread, this.contents.pack);
    for (const [index, file] of unread.entries()) {
      const [{ entry, siblings }, path] = [file, pathOf(file)];
      second.reached = index;
      if (this.#pacer.isOver) {
        this.options.progress(index, unread.length, "recording the workspace");
        await this.#pacer.pass();
        second.collect();
      }
      if (entry.kind === "object") {
        if (this.contents.linkObject(path, entry.value)) continue;
        Object.assign(entry, fileEntry(path), { ctime: 0 });
        if (entry.size <= MAX_EDITED_FILE && (room -= entry.size) < 0) entry.kind = "large";
      }
      if (entry.kind !== "file") continue;
      if (entry.size <= MAX_EDITED_FILE) {
        if (!second.done.has(file)) await this.#read(entry, path);
      } else if (!this.contents.linkLarge(path, entry.value = stampOf(entry.ino, entry.mtime))) {
        if ((room -= entry.size) >= 0) await this.contents.copyLarge(path, entry.value);
        else Object.assign(entry, { kind: "large", value: "file" });
      }
      if (entry.isDatabase || databaseOf(path) !== path) databases.set(databaseOf(path), siblings);
    }
    for (const [path, siblings] of databases) {
      if (entryNamed(siblings, basename(path))?.isDatabase) await this.#readDatabase(path, siblings);
    }
    for (const [entry, entries] of unsaved) {
      if (this.#pacer.isOver) await this.#pacer.pass();
      entry.value = this.listings.add(entries);
    }
  }

  async #read(entry: TreeEntry, path: string): Promise<TreeEntry> {
    const stored = await this.contents.addFile(path, entry.size);
    if (!stored) return Object.assign(entry, { kind: "unreadable" });
    entry.size = stored.size;
    entry.value = stored.hash;
    if (stored.isDatabase) entry.isDatabase = true;
    return entry;
  }

  /**
   * A database's files are whole only as they were at one moment. So they are read until a second reading finds
   * them the same, and if a writer never pauses for that long, they are left out together.
   */
  async #readDatabase(database: string, siblings: TreeEntry[]): Promise<void> {
    const paths = filesOfDatabase(database);
    let entries = paths.map((path) => entryNamed(siblings, basename(path)));
    for (let tries = 1; entries.every((entry) => !entry || entry.size <= MAX_EDITED_FILE); tries++) {
      // SQLite rebuilds the last of them, its shared memory.
      let isStill = true;
      for (const [at, path] of paths.slice(0, -1).entries()) isStill &&= await isAsStored(path, entries[at]);
      if (isStill) break;
      const fresh = paths.map((path) => lstat(path) && fileEntry(path));
      for (const [at, entry] of fresh.entries()) {
        if (entry && tries < DATABASE_TRIES && entry.size <= MAX_EDITED_FILE) {
          await this.#read(entry, paths[at]);
        } else if (entry) {
          Object.assign(entry, { kind: "unreadable", value: "database", isDatabase: at === 0 });
        }
      }
      entries = fresh;
      if (tries === DATABASE_TRIES) break;
    }
    const names = paths.map((path) => basename(path));
    const others = siblings.filter(({ name }) => !names.includes(name));
    siblings.length = 0;
    for (const entry of [...others, ...entries.filter((entry) => entry !== undefined)].sort(byName)) {
      siblings.push(entry);
    }
  }
}

/** For a file that the walk has not looked at. */
function fileEntry(path: string): TreeEntry {
  const info = lstat(path);
  const entry = bareEntry(basename(path), info?.isFile ? "file" : "unreadable", "file");
  return info
    ? { ...entry, mode: modeOf(info), size: info.size, mtime: info.mtime?.getTime() ?? 0, ino: info.ino ?? 0 }
    : entry;
}

async function isAsStored(path: string, entry: TreeEntry | undefined): Promise<boolean> {
  const size = lstat(path)?.size;
  if (size === undefined || !entry) return size === undefined && !entry;
  if (entry.kind !== "file") return entry.kind !== "unreadable";
  const found = await digestOf({ file: path, offset: 0, size }).catch(() => undefined);
  return found?.hash === entry.value;
}
