import { join } from "node:path";
import { isMissing, ToolError } from "#base/errors.ts";
import { GROUP_ID, IS_WINDOWS, USER_ID } from "#base/system/platform.ts";
import { formatBytes } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import { bytesOf } from "../../transaction/content.ts";
import { modeOf } from "../../transaction/steps.ts";
import type { IgnoreRules } from "../../git/ignore_rules.ts";
import { MAX_IGNORED_FILE, MAX_RECORDED_FILE, MAX_SNAPSHOT } from "./limits.ts";
import type { Pack } from "./pack.ts";
import { headOf, REPOSITORY_NAMES, repositoryAbove } from "../../git/repository.ts";
import { childPath, entryNamed, isRecorded, type Listings, type Omission, type TreeEntry } from "./tree.ts";

/** Deno gives the time of a change in whole seconds, and FAT in steps of two. */
const SETTLES_AFTER_MS = 2100;
const OUR_TEMP_FILE = /^\.codextools-.*\.tmp$/;

export class WorkspaceTooLarge extends ToolError {
  constructor() {
    const entries = MAX_SNAPSHOT.entries.toLocaleString("en-US");
    super(
      "too_large",
      `The workspace holds over ${entries} entries or ${
        formatBytes(MAX_SNAPSHOT.bytes)
      }, too much to record.`,
      "Name its large folders in a .gitignore.",
    );
  }
}

export interface ScanOptions {
  roots: string[];
  rules: IgnoreRules;
  /** Absent when nothing in the workspace can be denied. */
  isDenied?: (path: string, earlier: TreeEntry | undefined) => boolean;
  /**
   * The snapshot that this one will be compared with. What it recorded is recorded and what it ignored is
   * ignored, whatever has happened to the ignore rules since.
   */
  baseline?: string;
  /** Leave out what the baseline does not have. */
  omitsNew?: boolean;
  signal?: AbortSignal;
  progress(done: number, total: number, message: string): void;
}

/** A folder as the newest snapshot and the baseline have it. */
interface Earlier {
  latest: readonly TreeEntry[];
  baseline: readonly TreeEntry[];
}

/** Takes one snapshot. It walks before it reads, so that a workspace that is too large is refused quickly. */
export class Scan {
  folderCount = 0;
  #entryCount = 0;
  #bytes = 0;
  readonly #settledBefore = Date.now() - SETTLES_AFTER_MS;
  readonly #pacer: Pacer;
  readonly #unreadFiles: [TreeEntry, string][] = [];
  /** Inner folders come before those that hold them. */
  readonly #unsavedFolders: [TreeEntry, TreeEntry[]][] = [];

  constructor(
    private readonly pack: Pack,
    private readonly listings: Listings,
    private readonly options: ScanOptions,
  ) {
    this.#pacer = new Pacer(options.signal);
  }

  /** Returns the hash of the top listing. */
  async run(): Promise<string> {
    const { roots, rules, baseline } = this.options;
    const earlier = {
      latest: this.pack.latest ? await this.listings.read(this.pack.latest) : [],
      baseline: baseline ? await this.listings.read(baseline) : [],
    };
    const top: TreeEntry[] = [];
    for (const root of roots) top.push(...await this.#entries("", [root], earlier, rules.around(root)));
    for (const folder of new Set(roots.map(repositoryAbove))) {
      if (folder) top.push(repositoryEntry(join(folder, ".git"), join(folder, ".git")));
    }
    await this.#store();
    return await this.listings.add(top.sort((a, b) => a.name < b.name ? -1 : 1));
  }

  /** An entry that has not changed is given as the very object that the newest snapshot has for it. */
  async #entries(
    folder: string,
    names: string[],
    earlier: Earlier,
    rules: IgnoreRules,
  ): Promise<TreeEntry[]> {
    const entries: TreeEntry[] = [];
    for (let index = 0; index < names.length; index++) {
      if (++this.#entryCount % 64 === 0 && this.#pacer.isOver) await this.#pacer.pass();
      const name = names[index];
      const path = childPath(folder, name);
      const old = earlier.latest[index]?.name === name
        ? earlier.latest[index]
        : entryNamed(earlier.latest, name);
      const isDenied = this.options.isDenied?.(path, old);
      const info = this.#look(name, path, earlier, isDenied);
      if (info === undefined) continue;
      if ("kind" in info) {
        entries.push(old?.kind === info.kind && old.value === info.value ? old : info);
        continue;
      }
      const kind = isDenied
        ? "denied"
        : this.#kindOf(path, info, rules, folder === "", earlier.baseline, name);
      const isSame = old?.kind === kind && isUnchanged(old, info);
      const entry = isSame ? old : this.#entryFor(name, kind, info);
      if (kind === "directory") {
        entries.push(await this.#folder(path, entry, old, entryNamed(earlier.baseline, name), rules));
        continue;
      }
      if (kind === "file") this.#bytes += info.size;
      if (kind === "file" && !isSame) this.#unreadFiles.push([entry, path]);
      if (kind === "link" && !isSame) readLink(entry, path);
      entries.push(entry);
    }
    if (this.#entryCount > MAX_SNAPSHOT.entries || this.#bytes > MAX_SNAPSHOT.bytes) {
      if (!this.options.omitsNew) throw new WorkspaceTooLarge();
    }
    return entries;
  }

  /** What is on disk, or a finished entry for what need not or cannot be looked at. */
  #look(
    name: string,
    path: string,
    { baseline }: Earlier,
    isDenied = false,
  ): Deno.FileInfo | TreeEntry | undefined {
    if (!isDenied && REPOSITORY_NAMES.has(name)) return repositoryEntry(name, path);
    if (!isDenied && this.options.omitsNew && !entryNamed(baseline, name)) return bareEntry(name, "large");
    try {
      return Deno.lstatSync(path);
    } catch (error) {
      // A name that is not UTF-8 is listed with U+FFFD in it, and is not found by that name.
      return isMissing(error) && !name.includes("\ufffd")
        ? undefined
        : bareEntry(name, isDenied ? "denied" : "unreadable");
    }
  }

  #kindOf(
    path: string,
    info: Deno.FileInfo,
    rules: IgnoreRules,
    isRoot: boolean,
    baseline: readonly TreeEntry[],
    name: string,
  ): TreeEntry["kind"] {
    if (info.isFile && info.size <= MAX_IGNORED_FILE) return "file";
    if (info.isSymlink) return "link";
    if (!info.isFile && !info.isDirectory) return "unreadable";
    if (info.isFile && info.size > MAX_RECORDED_FILE) return "large";
    const before = entryNamed(baseline, name);
    const isIgnored = before ? !isRecorded(before) : !isRoot && rules.ignores(path, info.isDirectory);
    return isIgnored ? "ignored" : info.isFile ? "file" : "directory";
  }

  #entryFor(name: string, kind: TreeEntry["kind"], info: Deno.FileInfo): TreeEntry {
    const ctime = changeTimeOf(info);
    return {
      name,
      kind,
      value: "",
      mode: modeOf(info),
      size: info.size,
      mtime: info.mtime?.getTime() ?? 0,
      ctime: ctime < this.#settledBefore ? ctime : 0,
      ino: info.ino ?? 0,
      owner: ownerOf(info),
    };
  }

  async #folder(
    path: string,
    entry: TreeEntry,
    old: TreeEntry | undefined,
    before: TreeEntry | undefined,
    outerRules: IgnoreRules,
  ): Promise<TreeEntry> {
    this.folderCount++;
    const latest = await this.listings.below(old);
    const baseline = before?.value === old?.value ? latest : await this.listings.below(before);
    // Adding, removing or renaming a name changes the folder's own time, but not on every volume of Windows.
    const names = entry === old && !IS_WINDOWS ? latest.map(({ name }) => name) : sortedNamesIn(path);
    if (!names) return { ...entry, kind: "unreadable", value: "" };
    const rules = outerRules.inside(path, names.includes(".gitignore"), names.includes(".git"));
    const entries = await this.#entries(path, names, { latest, baseline }, rules);
    const isSame = entries.length === latest.length && entries.every((each, at) => each === latest[at]);
    if (isSame && entry === old) return old;
    const changed = { ...entry };
    this.#unsavedFolders.push([changed, entries]);
    return changed;
  }

  async #store(): Promise<void> {
    for (const [index, [entry, path]] of this.#unreadFiles.entries()) {
      if (this.#pacer.isOver) {
        this.options.progress(index, this.#unreadFiles.length, "recording the workspace");
        await this.#pacer.pass();
      }
      const bytes = await bytesOf({ file: path, offset: 0, size: entry.size }).catch(() => undefined);
      if (bytes) Object.assign(entry, { size: bytes.length, value: await this.pack.add(bytes) });
      else entry.kind = "unreadable";
    }
    for (const [entry, entries] of this.#unsavedFolders) {
      if (this.#pacer.isOver) await this.#pacer.pass();
      entry.value = await this.listings.add(entries);
    }
  }
}

function changeTimeOf(info: Deno.FileInfo): number {
  return (info.ctime ?? info.mtime)?.getTime() ?? 0;
}

function isUnchanged(entry: TreeEntry, info: Deno.FileInfo): boolean {
  return entry.ctime !== 0 && entry.ctime === changeTimeOf(info) && entry.mtime === info.mtime?.getTime() &&
    entry.size === info.size && entry.ino === (info.ino ?? 0) && entry.mode === modeOf(info);
}

function bareEntry(name: string, kind: Omission, value = ""): TreeEntry {
  return { name, kind, value, mode: 0, size: 0, mtime: 0, ctime: 0, ino: 0, owner: undefined };
}

function repositoryEntry(name: string, path: string): TreeEntry {
  return bareEntry(name, "repository", name.endsWith(".git") ? headOf(path) : "");
}

function sortedNamesIn(folder: string): string[] | undefined {
  try {
    const names = Array.from(Deno.readDirSync(folder), ({ name }) => name);
    return [...new Set(names)].filter((name) => !OUR_TEMP_FILE.test(name)).sort();
  } catch {
    return undefined;
  }
}

function readLink(entry: TreeEntry, path: string): void {
  try {
    entry.value = Deno.readLinkSync(path);
    if (entry.value.includes("\ufffd")) entry.kind = "unreadable";
  } catch {
    entry.kind = "unreadable";
  }
}

function ownerOf({ uid, gid }: Deno.FileInfo): [number, number] | undefined {
  return USER_ID === null || (uid === USER_ID && gid === GROUP_ID) ? undefined : [uid!, gid!];
}
