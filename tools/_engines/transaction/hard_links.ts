// A write in place reaches every name of a file, also names that the policy would refuse.
import { join } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import type { PathPolicy } from "../../../policy/paths.ts";
import { isWithin } from "#base/files/location.ts";

/** The system cannot list a file's names, so they are sought. Beyond this many entries, a name counts as foreign. */
const MAX_ENTRIES_SEARCHED = 200_000;

export function inodeOf({ dev, ino }: Deno.FileInfo): string {
  return `inode ${dev} ${ino}`;
}

/**
 * The inodes among `files` that have a name which is not a writable one below `folders`.
 * The names that the journal keeps in `keptLinks` stand for deleted ones, and are not foreign.
 */
export async function withForeignNames(
  files: Deno.FileInfo[],
  folders: string[],
  keptLinks: string,
  paths: PathPolicy,
): Promise<Set<string>> {
  const unfound = new Map(files.map((info) => [inodeOf(info), info.nlink!]));
  const visited = new Set([keptLinks, ...folders]);
  const pacer = new Pacer();
  let searched = 0;
  for (const folder of visited) {
    for (const entry of entriesIn(folder)) {
      if (unfound.size === 0 || ++searched > MAX_ENTRIES_SEARCHED) return new Set(unfound.keys());
      if (pacer.isOver) await pacer.pass();
      const path = join(folder, entry.name);
      if (entry.isDirectory) visited.add(path);
      const inode = entry.isFile
        ? writableInode(path, unfound, isWithin(path, keptLinks) ? undefined : paths)
        : undefined;
      if (inode === undefined) continue;
      if (unfound.get(inode) === 1) unfound.delete(inode);
      else unfound.set(inode, unfound.get(inode)! - 1);
    }
  }
  return new Set(unfound.keys());
}

function entriesIn(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}

/** The file's inode, if it is among those sought and may be written by this name. */
function writableInode(path: string, sought: Map<string, number>, paths?: PathPolicy): string | undefined {
  try {
    const inode = inodeOf(Deno.lstatSync(path));
    if (!sought.has(inode)) return undefined;
    paths?.checkReal(path, "write");
    return inode;
  } catch {
    return undefined;
  }
}
