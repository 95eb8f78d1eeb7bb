// One history out of two places: the journal has the tools' edits and every undo, and the snapshots have commands,
// clients' edits and checkpoints. Ids rise across both.
import { join } from "node:path";
import { lstat, namesIn } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import {
  type Content,
  damagedSummary,
  type Digest,
  digestOf,
  type FiledRecord,
  Journal,
  MAX_INLINE_FILE,
  type Places,
  type Project,
  projectByKey,
  projectsAround,
  readSummary,
  sameDigest,
  type Summary,
} from "../transaction/internals.ts";
import { type Change, relocation } from "./change.ts";
import { bodyOfEdit, findInJournal } from "./journal/read.ts";
import { bodyOfSnapshots } from "./snapshots/read.ts";
import { type SnapshotSummary, storesFolder } from "./snapshots/records.ts";
import { Store } from "./snapshots/store.ts";

/** The file as it is now, if it still holds those bytes. */
async function fromDisk(wanted: Digest, path: string): Promise<Content | undefined> {
  const info = lstat(path);
  if (!info?.isFile || info.size !== wanted.size || info.size > MAX_INLINE_FILE) return undefined;
  const bytes = await Deno.readFile(path).catch(() => undefined);
  return bytes && sameDigest(await digestOf(bytes), wanted) ? bytes : undefined;
}

function asChange(
  summary: Summary & Partial<SnapshotSummary>,
  project: Project,
  read: Change["read"],
): Change {
  const relocate = relocation(summary, project);
  let body: ReturnType<Change["read"]> | undefined;
  return {
    kind: "edit",
    ...summary,
    project,
    workspace: relocate(summary.workspace),
    paths: summary.paths.map(relocate),
    places: summary.places?.map(relocate),
    takesBack: summary.takesBack?.map(({ id, part }) => ({ id, part: part?.map(relocate) })),
    undos: [],
    read: () => body ??= read(),
  };
}

/** A project's records, each with a function that reads its summary. */
function recordsOf(stateDir: string, project: Project): { id: string; load(): Change }[] {
  const [journal, store] = [new Journal(stateDir), Store.of(stateDir, project.key)];
  const edits = journal.records(project.key);
  const loadEdit = (record: FiledRecord): Change => {
    const summary = readSummary(record.file) ?? damagedSummary(record.id);
    // A record keeps the new bytes only of small files. A later edit of a large one has them as its old bytes.
    const elsewhere = async (wanted: Digest, path: string): Promise<Content | undefined> =>
      await fromDisk(wanted, path) ?? await store.contents.read(wanted) ??
        await findInJournal(
          edits.filter(({ id }) => id > record.id).reverse().map(({ file }) => file),
          wanted,
          journal,
        );
    return asChange(
      summary,
      project,
      () => bodyOfEdit(record, journal, relocation(summary, project), elsewhere),
    );
  };
  const loadSnapshots = (id: string): Change => {
    const summary = store.records.summary(id);
    return asChange(
      summary,
      project,
      () => bodyOfSnapshots(store.records.body(id), store, relocation(summary, project)),
    );
  };
  return [
    ...edits.map((record) => ({ id: record.id, load: () => loadEdit(record) })),
    ...store.records.ids().map((id) => ({ id, load: () => loadSnapshots(id) })),
  ];
}

/** Newest first. */
export function* changesIn(stateDir: string, projects: Project[]): Generator<Change> {
  const undos = new Map<string, Change["undos"]>();
  for (
    const { load } of projects.flatMap((each) => recordsOf(stateDir, each)).sort((a, b) =>
      a.id < b.id ? 1 : -1
    )
  ) {
    const change = load();
    change.undos = undos.get(change.id) ?? [];
    change.undoneBy = change.undos.find(({ part }) => !part)?.by;
    for (const { id, part } of change.undoneBy ? [] : change.takesBack ?? []) {
      undos.set(id, [...undos.get(id) ?? [], { by: change.id, part }]);
    }
    yield change;
  }
}

/** The history that a call sees, newest first. A workspace that was named shows only what was done from inside it. */
export function listChanges(settings: Places & { workspaceIsChosen: boolean }): IteratorObject<Change> {
  const { stateDir, workspace, workspaceIsChosen } = settings;
  return changesIn(stateDir, projectsAround(settings)).filter((change) =>
    !workspaceIsChosen || change.workspace === "" || isWithin(change.workspace, workspace)
  );
}

/** The keys of all projects that have records. */
export function projectKeys(stateDir: string): string[] {
  const stores = namesIn(storesFolder(stateDir)).filter((name) => !name.endsWith(".lock"));
  return [...new Set([...new Journal(stateDir).keys(), ...stores])];
}

/** Releases before 2.0 stored no project, so its folder is taken from a record. */
export function projectWithKey(stateDir: string, key: string): Project {
  const known = projectByKey(stateDir, key);
  if (known) return known;
  const { records } = Store.of(stateDir, key);
  const folder =
    new Journal(stateDir).records(key).values().map(({ file }) => readSummary(file)?.workspace).find(
      Boolean,
    ) ??
      records.ids().values().map((id) => records.summary(id).workspace).find(Boolean);
  return { format: 1, key, folder: folder ?? "" };
}

/** A change of any project. */
export function findChange(settings: Places, id: string): Change | undefined {
  const { stateDir } = settings;
  if (!/^[0-9a-z]+$/.test(id)) return undefined;
  const journal = new Journal(stateDir);
  const key = projectKeys(stateDir).find((each) =>
    lstat(join(journal.folderOf(each), `${id}.change`)) ??
      lstat(join(storesFolder(stateDir), each, "records", id))
  );
  if (key === undefined) return undefined;
  // Looking around first lets a project that has been moved here learn its new place.
  const around = projectsAround(settings);
  const projects = around.some((each) => each.key === key) ? around : [projectWithKey(stateDir, key)];
  return changesIn(stateDir, projects).find((change) => change.id === id);
}
