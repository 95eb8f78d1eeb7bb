// A project is the folder that one history belongs to: the top of the workspace's repository, or else the
// workspace. It is known by its inode and its time of birth as well as its path, so that the history follows the
// folder when it is renamed, and a new folder at the old path starts with none.
import { dirname, join } from "node:path";
import { namesIn, readJson, removeIfThere, stat } from "#base/files/entries.ts";
import { replaceText } from "#base/files/flush.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import type { Settings } from "../../../policy/settings.ts";
import { repositoryOf } from "../git/mod.ts";
import { hashText } from "./content.ts";

export type Places =
  & Pick<Settings, "stateDir" | "workspace" | "home" | "scratchDir">
  & Partial<Pick<Settings, "entrance" | "workspaceIsChosen">>;

/** As stored in `projects/KEY.json`, less the key. */
export interface Project {
  format: 1;
  /** Names its records' folders. At first it is the hash of the path, as in releases that knew only paths. */
  key: string;
  /** Where it was last seen. */
  folder: string;
  ino?: number;
  /** Absent where the volume does not tell, and then the path alone decides. */
  born?: number;
  isRepository?: boolean;
  /** A recorded command has removed the folder, so the next one at its path takes its place. */
  isVacant?: boolean;
}

/** The key that a folder had when this process last looked, which spares reading every project. */
const lastKeys = new Map<string, string>();

function fileOf(stateDir: string, key: string): string {
  return join(stateDir, "projects", `${key}.json`);
}

export function projectByKey(stateDir: string, key: string): Project | undefined {
  const stored = readJson<Project>(fileOf(stateDir, key));
  return stored && { ...stored, key };
}

export function allProjects(stateDir: string): Project[] {
  return namesIn(join(stateDir, "projects")).filter((name) => name.endsWith(".json"))
    .flatMap((name) => projectByKey(stateDir, name.slice(0, -".json".length)) ?? []);
}

function save(stateDir: string, { key, ...stored }: Project): void {
  replaceText(fileOf(stateDir, key), JSON.stringify(stored));
}

export function forgetProject(stateDir: string, key: string): void {
  removeIfThere(fileOf(stateDir, key));
}

function identityOf(folder: string): Pick<Project, "ino" | "born"> {
  const info = stat(folder);
  return { ino: info?.ino ?? undefined, born: info?.birthtime?.getTime() || undefined };
}

function isSameFolder(known: Project, folder: string, { ino, born } = identityOf(folder)): boolean {
  if (known.folder !== folder) return born !== undefined && known.ino === ino && known.born === born;
  // In a container, a folder of the image gets a new time of birth when it is first written to.
  return !born || !known.born || known.ino === ino || known.born === born || known.isVacant === true;
}

/** Whether the project's folder is still where it was last seen. */
export function isInPlace(project: Project): boolean {
  return project.isVacant || (stat(project.folder) !== undefined && isSameFolder(project, project.folder));
}

/** Whether a folder is or holds the home folder or the temp folder, and so is nobody's project. */
export function isTooBroad(folder: string, { home, scratchDir }: Places): boolean {
  return isWithin(realLocation(home), folder) || isWithin(dirname(scratchDir), folder) ||
    folder === dirname(folder);
}

/** The project of this very folder. With `register`, a new one is stored, as something is about to be recorded. */
export function projectAt(
  stateDir: string,
  folder: string,
  { register = false, isRepository = false } = {},
): Project {
  const identity = identityOf(folder);
  const isIt = (known: Project | undefined): boolean => !!known && isSameFolder(known, folder, identity);
  const likely = projectByKey(stateDir, lastKeys.get(folder) ?? hashText(folder));
  const known = isIt(likely) ? likely : allProjects(stateDir).find(isIt);
  // Another process may have stored this very project since that search, and then the key is not taken.
  const holder = known ? undefined : projectByKey(stateDir, hashText(folder));
  const key = known?.key ?? hashText(holder && !isIt(holder) ? `${folder} ${identity.born}` : folder);
  const project: Project = {
    format: 1,
    ...known,
    key,
    folder,
    ...identity.ino !== undefined && { ...identity, isVacant: undefined },
    isRepository: isRepository || known?.isRepository,
  };
  const isNews = (["folder", "born", "isVacant", "isRepository"] as const).some((fact) =>
    known?.[fact] !== project[fact]
  );
  if (isNews && (register || (known && known.folder !== folder))) save(stateDir, project);
  lastKeys.set(folder, key);
  return project;
}

/** The project in which a call's changes are recorded. */
export function projectOf(settings: Places, { register = false } = {}): Project {
  const top = repositoryOf(settings.workspace)?.top;
  const isRepository = top !== undefined && !isTooBroad(top, settings);
  return projectAt(settings.stateDir, isRepository ? top : settings.workspace, { register, isRepository });
}

/** After a recorded command, whatever is at the project's path is the project, also if the command replaced it. */
export function keepProjectInPlace(stateDir: string, project: Project): void {
  const identity = identityOf(project.folder);
  if (identity.ino === project.ino && identity.born === project.born) return;
  save(stateDir, { ...project, ...stat(project.folder) ? identity : { isVacant: true } });
}

/**
 * The projects whose history a call sees. Besides its own, that is the workspace's from before it was part of a
 * repository, and that of a repository above it whose `.git` is gone. Outside a repository, it is also those of its
 * subfolders that are no repositories, and that of a folder in it which a command has removed. A person in a
 * subfolder that has no history of its own sees that of the nearest folder above it.
 */
export function projectsAround(settings: Places): Project[] {
  const { stateDir, workspace } = settings;
  const own = projectOf(settings);
  if (own.folder !== workspace) return [own, projectAt(stateDir, workspace)];
  if (repositoryOf(workspace)?.top === workspace) return [own];
  const isAbove = ({ folder, isRepository }: Project) => isRepository && isWithin(workspace, folder);
  const isBelow = ({ folder, isRepository, isVacant }: Project) =>
    isVacant && !stat(folder)
      ? dirname(folder) === workspace
      : !isRepository && isWithin(folder, workspace) && !isTooBroad(workspace, settings);
  const all = allProjects(stateDir);
  const looksUp = settings.entrance === "cli" && !settings.workspaceIsChosen &&
    !all.some(({ key }) => key === own.key);
  const [parent] = all.filter((each) =>
    looksUp && isWithin(workspace, each.folder) && !isTooBroad(each.folder, settings) && isInPlace(each)
  ).sort((a, b) => b.folder.length - a.folder.length);
  const others = all.filter((each) =>
    each.key !== own.key && (each === parent || isAbove(each) || isBelow(each)) && isInPlace(each)
  );
  return [own, ...others];
}
