// What a sandboxed command may write, and what it may not read. The rest of the disk is read-only.
import { basename, dirname, join } from "node:path";
import { lstat, stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { entryLocation, isWithin, realLocation } from "#base/files/location.ts";
import { makePrivateFolder } from "#base/files/private_folder.ts";
import { clientMayWrite } from "../../../../policy/client_sandbox.ts";
import { PathPolicy } from "../../../../policy/paths.ts";
import type { Settings } from "../../../../policy/settings.ts";
import { repositoryOf } from "../../git/mod.ts";
import type { Launch, SandboxScope } from "../launch.ts";
import { CREDENTIAL_CACHES, KEPT_IN_CACHES, packageCaches } from "./caches.ts";
import { entriesOf, findDenied, realPath } from "./denied.ts";
import { repositoryOfWorktree } from "./git_worktree.ts";

/** Real paths that exist. The deepest one decides, and of two that are equal, the stricter. */
export interface Places {
  writable: string[];
  readOnly: string[];
  denied: string[];
  /** Those of the writable and read-only paths that must not be renamed. */
  pinned?: string[];
}

/** The CLI's file tools may write anywhere by default, but a sandbox that did would be none. */
export function writableFolders({ writable, roots, scratchDir }: Settings): string[] {
  return writable ?? [...roots, scratchDir];
}

/** For `auto`, which stops accidents and leaves room for everyday work. */
export async function everydayPlaces(launch: Launch, scope: SandboxScope): Promise<Places> {
  const { settings, env, paths, signal } = scope;
  const home = realLocation(settings.home);
  const project = [
    ...writableFolders(settings),
    ...settings.roots.flatMap((root) => repositoryFolders(root, home)),
  ];
  const temporary = [dirname(settings.scratchDir), "/tmp", "/var/tmp", env.XDG_RUNTIME_DIR ?? []].flat();
  const names = [
    ...launch.command.flatMap((word) => word.split(/[\s;&|()]+/, 100)).map((word) => basename(word)),
    ...[...new Set([launch.cwd ?? ".", settings.workspace])].flatMap(entriesOf).map(({ name }) => name),
  ];
  if (stat(home)) { for (const folder of packageCaches(env, home, names)) makeIfPossible(folder); }
  makeIfPossible(settings.stateDir, 0o700);
  const caches = [...packageCaches(env, home), ...CREDENTIAL_CACHES.map((path) => join(home, path))];
  const kept = [
    // A home folder inside the temp folder, as in many containers, is still the home folder.
    ...project.some((folder) => isWithin(home, folder)) ? [] : [home],
    ...KEPT_IN_CACHES.map((path) => join(home, path)),
    settings.configFile,
  ];
  // Git, ssh and npm need their credentials, which only the file tools must not read.
  const policy = new PathPolicy({ ...settings, writable: project, denyCredentials: false }, paths.base);
  return withinClientSandbox(settings, {
    writable: [...project, ...temporary, ...caches].flatMap(realPath),
    readOnly: kept.flatMap(realPath),
    denied: await findDenied(policy, signal),
  });
}

/** For `workspace` and `offline`, which hold a command to the limits of the file tools. */
export async function strictPlaces({ settings, paths, signal }: SandboxScope): Promise<Places> {
  makePrivateFolder(settings.scratchDir);
  Deno.mkdirSync(settings.stateDir, { recursive: true, mode: 0o700 });
  const granted = writableFolders(settings).filter((folder) => stat(folder));
  const repositories = settings.roots.flatMap((root) => repositoryOfWorktree(root, granted) ?? []);
  const writable = [...granted, ...repositories];
  const isWritable = (path: string): boolean => writable.some((folder) => isWithin(path, folder));
  const readOnly = [
    ...settingsFiles(settings, isWritable),
    ...repositories.flatMap((folder) => [join(folder, "config"), join(folder, "hooks")]),
  ].flatMap(realPath);
  const denied = await findDenied(paths, signal);
  // Renaming a folder would carry what it guards to a name that the next command finds unguarded.
  // A mount point cannot be renamed.
  const pinned = [...readOnly, ...denied].flatMap((path) =>
    foldersAbove(path).filter((folder) =>
      isWritable(dirname(folder)) &&
      (readOnly.includes(path) || !paths.isDenied(`${folder}-renamed${path.slice(folder.length)}`))
    )
  );
  const places = withinClientSandbox(settings, { writable: [...writable, ...pinned], readOnly, denied });
  return { ...places, pinned };
}

function withinClientSandbox({ clientSandbox }: Settings, { writable, readOnly, denied }: Places): Places {
  const named = (clientSandbox?.limits?.rules ?? []).flatMap(({ path }) => realPath(path))
    .filter((path) => writable.some((folder) => isWithin(path, folder)));
  const mayWrite = (path: string): boolean => clientMayWrite(path, clientSandbox);
  return {
    writable: [...writable, ...named].filter(mayWrite),
    readOnly: [...readOnly, ...named.filter((path) => !mayWrite(path))],
    denied,
  };
}

/** The top of the repository that holds a folder, and its commits, which a worktree or submodule keeps elsewhere. */
function repositoryFolders(folder: string, home: string): string[] {
  const repository = repositoryOf(folder);
  if (!repository) return [];
  const { top, commonFolder } = repository;
  const hasCommits = realPath(join(commonFolder, "objects")).length > 0;
  // A repository of dotfiles must not open the whole home folder.
  return [top, ...hasCommits && !isWithin(commonFolder, top) ? [commonFolder] : []]
    .filter((each) => !isWithin(home, each));
}

function makeIfPossible(folder: string, mode = 0o755): void {
  try {
    Deno.mkdirSync(folder, { recursive: true, mode });
  } catch {
    // The command could not have made it without the sandbox either.
  }
}

/** The settings files that lie where a command could write. */
function settingsFiles(
  { configFile, workspaceFiles }: Settings,
  isWritable: (path: string) => boolean,
): string[] {
  const files = [configFile, ...workspaceFiles];
  const link = files.find((file) => isWritable(entryLocation(file)) && lstat(file)?.isSymlink);
  if (link) {
    const cause = `The sandbox cannot guard ${link}, as a command could replace that symbolic link.`;
    throw new ToolError("unavailable", cause, "The user can make it a plain file.");
  }
  const config = realLocation(configFile);
  // Only what exists can be guarded. A workspace's file that a command creates can do no more than tighten.
  if (isWritable(config) && !stat(config)) {
    Deno.mkdirSync(dirname(config), { recursive: true });
    Deno.writeTextFileSync(config, "{}\n");
  }
  return files.filter((file) => isWritable(realLocation(file)));
}

function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === dirname(folder) ? [] : [folder, ...foldersAbove(folder)];
}
