// Looks at the disk for the guard. What cannot be looked at counts as absent, as the command cannot reach it either.
import { join } from "node:path";
import { Pacer } from "#base/async/waiting.ts";

/** A walk of more entries would keep the command waiting for seconds. */
const MAX_ENTRIES_WALKED = 200_000;

export function lookAt(path: string, how = Deno.lstatSync): Deno.FileInfo | undefined {
  try {
    return how(path);
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return lookAt(path, Deno.statSync)?.isDirectory ?? false;
}

export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}

/**
 * The entries below a folder that `choose` takes. It enters a folder when `choose` says "enter".
 * Undefined when there are too many to look at.
 */
export async function chooseBelow(
  top: string,
  choose: (path: string, entry: Deno.DirEntry, depth: number) => "take" | "enter" | "skip",
): Promise<string[] | undefined> {
  const pacer = new Pacer();
  const folders = [{ folder: top, depth: 1 }];
  const taken: string[] = [];
  let count = 0;
  for (const { folder, depth } of folders) {
    if (pacer.isOver) await pacer.pass();
    for (const entry of entriesOf(folder)) {
      if (++count > MAX_ENTRIES_WALKED) return undefined;
      const path = join(folder, entry.name);
      const choice = choose(path, entry, depth);
      if (choice === "take") taken.push(path);
      if (choice === "enter" && entry.isDirectory) folders.push({ folder: path, depth: depth + 1 });
    }
  }
  return taken;
}
