// What the entries of a git folder are for: https://git-scm.com/docs/gitrepository-layout
import { join } from "node:path";
import { namesIn, stat } from "#base/files/entries.ts";

/** A git folder on disk, in a snapshot or in a plan. Names are relative to it, with slashes. */
export interface GitFolder {
  /** Undefined unless it is a file. */
  read(name: string): Promise<Uint8Array | undefined>;
  /** None unless it is a folder. */
  names(folder: string): string[];
}

export function gitFolderOnDisk(folder: string): GitFolder {
  return {
    read: async (name) =>
      stat(join(folder, name))?.isFile ? await Deno.readFile(join(folder, name)) : undefined,
    names: (name) => namesIn(join(folder, name)),
  };
}

export async function textIn(folder: GitFolder, name: string): Promise<string> {
  return new TextDecoder().decode(await folder.read(name));
}

/** Whether a folder with these names is a repository, or the part of one that belongs to a second worktree. */
export function isGitFolder(names: readonly string[]): boolean {
  return names.includes("HEAD") &&
    (names.includes("commondir") || (names.includes("objects") && names.includes("refs")));
}

/** A loose object's name within its folder, a part of a pack, or an object of Git LFS. None of them ever changes. */
export function isObjectName(name: string): boolean {
  return /^([0-9a-f]{38,64}|pack-[0-9a-f]+\.\w+)$/.test(name);
}

const ROLES = [
  ["index", /^(index|sharedindex\.\w+)$/],
  ["operation", /^((MERGE|BISECT)_\w+|SQUASH_MSG|(CHERRY_PICK|REVERT|REBASE)_HEAD)$/],
  ["operation", /^(rebase-merge|rebase-apply|sequencer)(\/|$)/],
  ["settings", /^(config|config\.worktree|gitdir|commondir|locked)$|^hooks(\/|$)/],
  ["settings", /^(info(\/(exclude|attributes|sparse-checkout))?|objects\/info\/alternates)$/],
  ["refs", /^(HEAD|packed-refs|logs\/refs\/stash)$|^(refs|reftable)(\/|$)/],
] as const;

/**
 * What an entry holds: the index, a merge or rebase under way, settings, or refs. Undefined for what does not
 * change the repository's meaning, such as reflogs, FETCH_HEAD and other programs' files.
 */
export function roleOf(name: string): typeof ROLES[number][0] | undefined {
  return ROLES.find(([, pattern]) => pattern.test(name))?.[0];
}
