import { lstat } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import {
  isInPlace,
  Journal,
  ownBytesBelow,
  type Places,
  type Project,
  projectAt,
  projectOf,
} from "../../transaction/internals.ts";
import { projectKeys, projectWithKey } from "../list.ts";
import { Store } from "../snapshots/store.ts";

export interface HistoryUse {
  project: Project;
  /** What dropping it would free. */
  bytes: number;
  /** Changes and checkpoints. */
  records: number;
  /** When the newest of them was made, in milliseconds. */
  newest?: number;
  isFolderGone: boolean;
}

/** Every project that has a journal or snapshots. */
export function recordedProjects(stateDir: string): Project[] {
  return projectKeys(stateDir).map((key) => projectWithKey(stateDir, key));
}

/** The project's store, if anything was ever put there. Using a store makes its folder. */
export function existingStore(stateDir: string, { key }: Project): Store | undefined {
  const store = Store.of(stateDir, key);
  return lstat(store.folder) && store;
}

function useOf(stateDir: string, project: Project): HistoryUse {
  const [journal, store] = [new Journal(stateDir), Store.of(stateDir, project.key)];
  const edits = journal.records(project.key).map(({ id }) => id);
  const ids = [...edits, ...store.records.ids()].sort();
  const folders = [
    store.folder,
    journal.folderOf(project.key),
    ...edits.map((id) => journal.linksFolder(id)),
  ];
  return {
    project,
    bytes: folders.reduce((sum, folder) => sum + ownBytesBelow(folder), 0),
    records: ids.length,
    newest: parseInt(ids.at(-1) ?? "", 36) || undefined,
    isFolderGone: !isInPlace(project),
  };
}

/** Largest first. */
export function historiesOnDisk(settings: Places): HistoryUse[] {
  // A project that has been moved here learns its new place.
  projectOf(settings);
  return recordedProjects(settings.stateDir).map((project) => useOf(settings.stateDir, project))
    .filter(({ bytes, records }) => bytes + records > 0).sort((a, b) => b.bytes - a.bytes);
}

/**
 * The histories of exactly this folder, which may be gone, or else of the workspace's project. `around` is the
 * nearest project above a named folder.
 */
export function historiesOf(settings: Places, folder?: string): { own: HistoryUse[]; around?: Project } {
  const { stateDir, workspace } = settings;
  const here = folder ? [projectAt(stateDir, folder)] : [projectOf(settings), projectAt(stateDir, workspace)];
  const all = historiesOnDisk(settings);
  const own = all.filter(({ project }) =>
    project.folder === folder || here.some(({ key }) => key === project.key)
  );
  const [around] = all.map(({ project }) => project)
    .filter((each) => folder && each.folder && isWithin(folder, each.folder))
    .sort((a, b) => b.folder.length - a.folder.length);
  return { own, around };
}
