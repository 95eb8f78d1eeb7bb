// What a sandboxed program sees on top of a read-only root, as bubblewrap's arguments.
import { dirname, join } from "node:path";
import { lstat, stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { entryLocation, isWithin, realLocation } from "#base/files/location.ts";
import { WORKSPACE_SETTINGS_FILE } from "#base/files/places.ts";
import type { Settings } from "../../../../policy/settings.ts";
import type { SandboxScope } from "../launch.ts";
import { makePrivateFolder } from "#base/files/private_folder.ts";
import { findDenied } from "./denied.ts";
import { repositoryOfWorktree } from "./git_worktree.ts";

/** The CLI's file tools may write anywhere by default, but a sandbox that did would be none. */
export function writableFolders({ writable, roots, scratchDir }: Settings): string[] {
  return writable ?? [...roots, scratchDir];
}

export async function mountsFor({ settings, paths, signal }: SandboxScope): Promise<string[]> {
  makePrivateFolder(settings.scratchDir);
  Deno.mkdirSync(settings.stateDir, { recursive: true, mode: 0o700 });
  const granted = writableFolders(settings).filter((folder) => stat(folder));
  const repositories = settings.roots.flatMap((root) => repositoryOfWorktree(root, granted) ?? []);
  const writable = [...granted, ...repositories];
  const isWritable = (path: string): boolean => writable.some((folder) => isWithin(path, folder));
  const readOnly = [
    ...settingsFiles(settings, isWritable),
    ...repositories.flatMap((folder) => [join(folder, "config"), join(folder, "hooks")]),
  ].filter((path) => stat(path)).map((path) => realLocation(path));
  const denied = await findDenied(paths, signal);

  // Renaming a folder would carry what it guards to a name that the next command finds unguarded.
  // A mount point cannot be renamed.
  const pinned = [...readOnly, ...denied].flatMap((path) =>
    foldersAbove(path).filter((folder) =>
      isWritable(dirname(folder)) &&
      (readOnly.includes(path) || !paths.isDenied(`${folder}-renamed${path.slice(folder.length)}`))
    )
  );
  return [
    ...[...new Set([...writable, ...pinned])].sort().flatMap((folder) => ["--bind", folder, folder]),
    ...readOnly.flatMap((path) => ["--ro-bind", path, path]),
    ...denied.flatMap(cover),
  ];
}

/**
 * Opening either cover is "Permission denied". A folder can be listed but not entered, so that git does not take
 * the tracked files in it for deleted.
 */
function cover(path: string): string[] {
  return stat(path)?.isDirectory
    ? ["--perms", "0444", "--tmpfs", path, "--remount-ro", path]
    : ["--ro-bind", "/dev/null", path];
}

/** The settings files that lie where a command could write. */
function settingsFiles({ configFile, roots }: Settings, isWritable: (path: string) => boolean): string[] {
  const files = [configFile, ...roots.map((root) => join(root, WORKSPACE_SETTINGS_FILE))];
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
