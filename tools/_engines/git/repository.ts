import { dirname, join, resolve } from "node:path";
import { mayExist } from "#base/files/entries.ts";

/** Entries that belong to a version control system. */
export const REPOSITORY_NAMES: ReadonlySet<string> = new Set([".git", ".hg", ".svn", ".jj"]);

const MAX_READ_BYTES = 16 * 1024 * 1024;

/** The text of a regular file, or "" if there is none to read. */
export function textOrNothing(path: string): string {
  if (!mayExist(path)) return "";
  try {
    const { isFile, size } = Deno.statSync(path);
    return isFile && size <= MAX_READ_BYTES ? Deno.readTextFileSync(path) : "";
  } catch {
    return "";
  }
}

export interface Repository {
  /** The folder that holds `.git`. */
  top: string;
  /** Where this worktree's HEAD and index are. */
  gitFolder: string;
  /** Where the objects, refs and config are, which all worktrees of the repository share. */
  commonFolder: string;
}

/** The nearest repository at or above a folder, which need not exist. */
export function repositoryOf(folder: string): Repository | undefined {
  return repositoryAt(folder) ?? (dirname(folder) === folder ? undefined : repositoryOf(dirname(folder)));
}

/** The repository whose top is this very folder. */
export function repositoryAt(top: string): Repository | undefined {
  const dotGit = join(top, ".git");
  if (!mayExist(dotGit)) return undefined;
  try {
    Deno.statSync(dotGit);
  } catch {
    return undefined;
  }
  return { top, ...gitFoldersOf(dotGit) };
}

/** In a submodule or a second worktree, `.git` is a file that names the real folder. */
export function gitFoldersOf(dotGit: string): Omit<Repository, "top"> {
  const gitFolder = resolve(dirname(dotGit), textOrNothing(dotGit).match(/^gitdir: (.*)/)?.[1] ?? dotGit);
  return { gitFolder, commonFolder: resolve(gitFolder, textOrNothing(join(gitFolder, "commondir")).trim()) };
}
