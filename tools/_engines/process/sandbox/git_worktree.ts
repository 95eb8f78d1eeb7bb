import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "#base/files/location.ts";
import { gitFoldersOf, textOrNothing } from "../../git/mod.ts";

/**
 * The `.git` folder in which a linked worktree keeps its commits, if `root` is one. A command can rewrite the
 * worktree's own `.git` file, so this trusts it only if the repository, where no command could write, points back.
 */
export function repositoryOfWorktree(root: string, writable: string[]): string | undefined {
  const pointer = join(root, ".git");
  try {
    const own = Deno.realPathSync(gitFoldersOf(pointer).gitFolder);
    const repository = dirname(dirname(own));
    const isGenuine = basename(dirname(own)) === "worktrees" &&
      !writable.some((folder) => isWithin(own, folder)) &&
      Deno.realPathSync(resolve(own, textOrNothing(join(own, "gitdir")).trim())) === pointer &&
      Deno.statSync(join(repository, "objects")).isDirectory;
    return isGenuine ? repository : undefined;
  } catch {
    return undefined;
  }
}
