import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "#base/files/location.ts";

const MAX_POINTER_BYTES = 8192;

/**
 * The `.git` folder in which a linked worktree keeps its commits, if `root` is one. A command can rewrite the
 * worktree's own `.git` file, so this trusts it only if the repository, where no command could write, points back.
 */
export function repositoryOfWorktree(root: string, writable: string[]): string | undefined {
  const pointer = join(root, ".git");
  try {
    const own = pointedAt(pointer);
    const repository = dirname(dirname(own));
    const isGenuine = basename(dirname(own)) === "worktrees" &&
      !writable.some((folder) => isWithin(own, folder)) &&
      pointedAt(join(own, "gitdir")) === pointer &&
      Deno.statSync(join(repository, "objects")).isDirectory;
    return isGenuine ? repository : undefined;
  } catch {
    return undefined;
  }
}

function pointedAt(file: string): string {
  const { isFile, size } = Deno.lstatSync(file);
  if (!isFile || size > MAX_POINTER_BYTES) throw new Deno.errors.InvalidData();
  return Deno.realPathSync(
    resolve(dirname(file), Deno.readTextFileSync(file).replace(/^gitdir: /, "").trim()),
  );
}
