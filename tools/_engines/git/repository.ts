// The little that a snapshot needs of a git repository, read from its files: git may not be installed,
// and running it could write there or start the programs that its settings name.
import { dirname, join, parse, resolve } from "node:path";
import { lstat } from "#base/files/entries.ts";

/** Entries that belong to a version control system. They are never copied or restored. */
export const REPOSITORY_NAMES: ReadonlySet<string> = new Set([".git", ".hg", ".svn", ".jj"]);

const MAX_READ_BYTES = 16 * 1024 * 1024;

/** The text of a regular file, or "" if there is none to read. */
export function textOrNothing(path: string): string {
  try {
    const { isFile, size } = Deno.statSync(path);
    return isFile && size <= MAX_READ_BYTES ? Deno.readTextFileSync(path) : "";
  } catch {
    return "";
  }
}

/** The top of the repository that holds this folder, unless that is the folder itself. */
export function repositoryAbove(folder: string): string | undefined {
  for (let at = folder; at !== parse(at).root; at = dirname(at)) {
    if (lstat(join(at, ".git"))) return at === folder ? undefined : at;
  }
  return undefined;
}

/** In a submodule or a second worktree, `.git` is a file that names the real folder. */
export function foldersOf(dotGit: string): { own: string; common: string } {
  const own = resolve(dirname(dotGit), textOrNothing(dotGit).match(/^gitdir: (.*)/)?.[1] ?? dotGit);
  return { own, common: resolve(own, textOrNothing(join(own, "commondir")).trim()) };
}

/** The branch and the commit, as one text that differs whenever HEAD has moved. */
export function headOf(dotGit: string): string {
  const { own, common } = foldersOf(dotGit);
  const head = textOrNothing(join(own, "HEAD")).trim();
  const branch = head.match(/^ref: (.*)/)?.[1];
  if (!branch) return head;
  const loose = textOrNothing(join(common, branch)).trim();
  if (loose) return `${branch} ${loose}`;
  const packed = textOrNothing(join(common, "packed-refs"));
  const end = packed.indexOf(` ${branch}\n`);
  return end < 0 ? branch : `${branch} ${packed.slice(packed.lastIndexOf("\n", end) + 1, end)}`;
}

/** The ignore rules that a repository keeps for itself. */
export function excludesOf(dotGit: string): string {
  return textOrNothing(join(foldersOf(dotGit).common, "info", "exclude"));
}
