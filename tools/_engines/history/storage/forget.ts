// Purges a file or folder from every project's history, in three passes: find the names that it has had, find the
// contents that were stored under those, and wipe those contents under any name. The records themselves stay, so
// an undo still restores the other files of a change, and names the one that it cannot.
import { dirname, join } from "node:path";
import { namesIn, stat } from "#base/files/entries.ts";
import { entryLocation, isWithin, realLocation } from "#base/files/location.ts";
import { utf8 } from "#base/text/strings.ts";
import { recoverAll } from "../../transaction/mod.ts";
import {
  type Content,
  type Digest,
  hashBytes,
  isStamp,
  Journal,
  type Places,
  type Project,
  projectOf,
  stateOf,
} from "../../transaction/internals.ts";
import { pruneStore } from "../snapshots/prune.ts";
import type { Store } from "../snapshots/store.ts";
import { objectIdsOf, objectNameAt, objectsHolding } from "./git_objects.ts";
import { contentOfCopy, copiesIn, editsIn, movesOfEdit, wipe, wipeDamaged } from "./journal_copies.ts";
import { type Move, movesAmong, namesOf } from "./names.ts";
import { reserve } from "./reserve.ts";
import {
  differencesOf,
  noteForgotten,
  recordsIn,
  storedEntries,
  type StoredEntry,
} from "./stored_entries.ts";
import { existingStore, recordedProjects } from "./usage.ts";

export interface Forgotten {
  /** The path, and the names that it had earlier and later. */
  names: string[];
  /** How many stored copies were wiped. */
  copies: number;
  /** How many of git's loose objects and packs were dropped. */
  gitObjects: number;
  /** The folders of the projects that had any. */
  projects: string[];
  /** Other files that once had the same content. That content is purged, and their other versions are not. */
  sameContent: string[];
}

/** One purge: the contents that it has learnt of so far, and what it has wiped. */
class Purge {
  readonly #hashes = new Set<string>();
  /** The hashes whose git ids are known. */
  readonly #identified = new Set<string>();
  readonly #objectIds = new Set<string>();
  readonly #sameContent = new Set<string>();
  readonly #projects = new Set<string>();
  #copies = 0;
  #gitObjects = 0;

  constructor(private readonly journal: Journal, private readonly names: string[]) {}

  get result(): Forgotten {
    return {
      names: this.names,
      copies: this.#copies,
      gitObjects: this.#gitObjects,
      projects: [...this.#projects],
      sameContent: [...this.#sameContent].sort(),
    };
  }

  #isNamed(path: string): boolean {
    return this.names.some((name) => isWithin(path, name));
  }

  /** An empty file holds no secret, and its hash is that of every other empty file. */
  async #learn({ hash, size }: Digest, read: () => Promise<Content | undefined>): Promise<void> {
    if (size === 0 || this.#identified.has(hash)) return;
    this.#hashes.add(hash);
    const content = await read();
    if (!content) return;
    this.#identified.add(hash);
    for (const id of await objectIdsOf(content, size)) this.#objectIds.add(id);
  }

  /** The file as it is now may be stored only as a copy, under another name. */
  async learnFromDisk(path: string): Promise<void> {
    const state = await stateOf(path);
    if (state.kind === "directory") {
      for (const name of namesIn(path)) await this.learnFromDisk(join(path, name));
    } else if (state.kind === "file" && !isStamp(state)) {
      await this.#learn(state, () => Promise.resolve({ file: path, offset: 0, size: state.size }));
    }
  }

  async learnFromJournal(project: Project): Promise<void> {
    for (const copy of editsIn(this.journal, project).flatMap((edit) => copiesIn(edit, this.journal))) {
      if (!copy.isTail && this.#isNamed(copy.path)) await this.#learn(copy, () => contentOfCopy(copy));
    }
  }

  async learnFromStore(store: Store, project: Project): Promise<void> {
    const { contents } = store;
    for (const { kind, path, value: hash, size } of storedEntries(store, project, contents.pack.latest)) {
      if (kind !== "file" || !this.#isNamed(path)) continue;
      await this.#learn({ hash, size }, () => contents.read({ hash, size }));
    }
  }

  /** Whether this content must go. Notes where it was found under another name. */
  #isUnwanted(path: string, hash: string): boolean {
    if (this.#isNamed(path)) return true;
    if (this.#hashes.has(hash)) this.#sameContent.add(path);
    return this.#hashes.has(hash);
  }

  /** A pack counts once, though it is several files. */
  #count(path: string, project: Project): void {
    const objectName = objectNameAt(path);
    if (!objectName) this.#copies++;
    else if (/^[^.]+$|\.pack$/.test(objectName)) this.#gitObjects++;
    this.#projects.add(project.folder);
  }

  async wipeJournal(project: Project): Promise<void> {
    for (const edit of editsIn(this.journal, project)) {
      if (!edit.change) wipeDamaged(edit, this.journal);
      const copies = copiesIn(edit, this.journal);
      const objects = new Set(await objectsHolding(this.#objectIds, copies, contentOfCopy));
      for (const copy of copies) {
        const mustGo = objects.has(copy) || this.#isUnwanted(copy.path, copy.hash);
        if (mustGo && await wipe(copy)) this.#count(copy.path, project);
      }
    }
  }

  async wipeStore(store: Store, project: Project): Promise<void> {
    const { contents, listings } = store;
    const read = async ({ kind, value: hash, size }: StoredEntry): Promise<Content | undefined> =>
      kind === "object" ? contents.readObject(hash) : await contents.read({ hash, size });
    const [found, objects] = [new Map<string, StoredEntry>(), new Map<string, StoredEntry>()];
    for (const entry of storedEntries(store, project, contents.pack.latest)) {
      const { kind, path, value, size } = entry;
      if (kind === "directory") continue;
      if ((size > 0 || kind === "object") && this.#isUnwanted(path, value)) found.set(value, entry);
      else if (objectNameAt(path)) objects.set(value, entry);
    }
    for (const entry of await objectsHolding(this.#objectIds, [...objects.values()], read)) {
      found.set(entry.value, entry);
    }
    // A file that holds just `[]` has the hash of an empty listing, which must stay.
    found.delete(hashBytes(utf8("[]")));
    for (const entry of found.values()) if (await read(entry)) this.#count(entry.path, project);
    const unwanted = new Set(found.keys());
    if (unwanted.size > 0) {
      noteForgotten(store, unwanted);
      // The next snapshot would take an unchanged file to be stored if the newest one lists it. An empty one lists none.
      contents.pack.setLatest(listings.add([]));
    }
    contents.flush();
    // This is needed even if nothing was found: the pack may still hold versions to which no record refers.
    await pruneStore(store, unwanted);
  }
}

function movesIn(journal: Journal, project: Project): Move[] {
  const store = existingStore(journal.stateDir, project);
  const ofCommands = [...store ? recordsIn(store, project) : []].flatMap(({ id, body, relocate }) =>
    movesAmong(id, body ? differencesOf(body) : [])
      .map(({ from, to }) => ({ id, from: relocate(from), to: relocate(to) }))
  );
  return [...editsIn(journal, project).flatMap(movesOfEdit), ...ofCommands];
}

/** `path` is absolute, and need not exist. If it is a link, what it leads to is purged too. */
export async function forget(settings: Places, path: string): Promise<Forgotten & { problems: string[] }> {
  const { stateDir } = settings;
  const journal = new Journal(stateDir);
  const paths = [...new Set([entryLocation(path), realLocation(path)])];
  // A project that has been moved learns its new place when it is looked up.
  for (const workspace of [settings.workspace, ...paths, ...paths.map((each) => dirname(each))]) {
    if (stat(workspace)?.isDirectory) projectOf({ ...settings, workspace });
  }
  const problems = await recoverAll(stateDir);
  using _reserved = await reserve(journal, paths);
  const projects = recordedProjects(stateDir);
  const purge = new Purge(journal, namesOf(paths, projects.flatMap((project) => movesIn(journal, project))));
  const inStore = async (project: Project, work: (store: Store) => Promise<void>): Promise<void> => {
    const store = existingStore(stateDir, project);
    await store?.use(undefined, () => work(store));
  };

  for (const name of purge.result.names) await purge.learnFromDisk(name);
  for (const project of projects) {
    await purge.learnFromJournal(project);
    await inStore(project, (store) => purge.learnFromStore(store, project));
  }
  for (const project of projects) {
    // The journal comes first, because the end of a command may copy contents from there into the store.
    await purge.wipeJournal(project);
    await inStore(project, (store) => purge.wipeStore(store, project));
  }
  return { ...purge.result, problems };
}
