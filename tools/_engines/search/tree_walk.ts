import { type Selection, sortByPath } from "./selection.ts";

type Kind = Pick<Deno.DirEntry, "isFile" | "isDirectory" | "isSymlink">;
export type Found = [relative: string, kind: Kind];

const FILE: Kind = { isFile: true, isDirectory: false, isSymlink: false };
const FOLDER: Kind = { isFile: false, isDirectory: true, isSymlink: false };

/** What the selected folder itself holds, in order, ignored or not. */
export function entriesOf(selection: Selection): Found[] {
  return childrenOf(selection, "", () => true);
}

/**
 * All below the selected folder, in order and in flat memory. ripgrep decides which files are ignored,
 * but lists neither links nor folders, so those are read here and merged in.
 */
export async function* walkTree(selection: Selection): AsyncGenerator<Found[]> {
  /** The folders above the latest file, each with what is still to come of its links and folders, last first. */
  const open: { prefix: string; waiting: Found[] }[] = [];
  const enter = (prefix: string): number =>
    open.push({ prefix, waiting: othersIn(selection, prefix).reverse() });
  let unlisted: Unlisted | undefined;
  const leave = (): Found[] => open.pop()!.waiting.reverse().flatMap(unlisted!);
  enter("");
  for await (const files of selection.filesInOrder()) {
    unlisted ??= await unlistedEntries(selection);
    const batch: Found[][] = [];
    for (const file of files) {
      while (!file.startsWith(open.at(-1)!.prefix)) batch.push(leave());
      for (let end = 0; end >= 0;) {
        const { prefix, waiting } = open.at(-1)!;
        end = file.indexOf("/", prefix.length);
        const next = end < 0 ? file : file.slice(0, end);
        while (waiting.length > 0 && waiting.at(-1)![0] < next) {
          batch.push(unlisted(waiting.pop()!));
        }
        if (waiting.at(-1)?.[0] === next) waiting.pop();
        batch.push([[next, end < 0 ? FILE : FOLDER]]);
        if (end >= 0) enter(`${next}/`);
      }
    }
    yield batch.flat();
  }
  unlisted ??= await unlistedEntries(selection);
  while (open.length > 0) yield leave();
}

function childrenOf(
  selection: Selection,
  prefix: string,
  wanted: (entry: Deno.DirEntry) => boolean,
): Found[] {
  const children: Found[] = [];
  for (const entry of Deno.readDirSync(selection.absolute(prefix))) {
    if (wanted(entry) && selection.allows(prefix + entry.name)) children.push([prefix + entry.name, entry]);
  }
  return sortByPath(children, ([relative]) => relative);
}

function othersIn(selection: Selection, prefix: string): Found[] {
  try {
    return childrenOf(selection, prefix, (entry) => !entry.isFile && entry.name !== ".git");
  } catch {
    // ripgrep reports a folder that cannot be read.
    return [];
  }
}

/** What to list for a link, or for a folder in which ripgrep listed nothing. */
type Unlisted = (found: Found) => Found[];

/** Such a folder is ignored, unless it has no file at all. But with a depth, its files may just lie deeper. */
async function unlistedEntries(selection: Selection): Promise<Unlisted> {
  const isIgnored = selection.depth < Infinity
    ? await selection.ignoredFolderTest()
    : (relative: string) => !isBare(selection.absolute(relative));
  return function unlisted(found): Found[] {
    const [relative, { isDirectory }] = found;
    if (!isDirectory) return [found];
    if (isIgnored(relative)) return [];
    if (relative.split("/").length >= selection.depth) return [found];
    return [found, ...othersIn(selection, `${relative}/`).flatMap(unlisted)];
  };
}

function isBare(folder: string): boolean {
  try {
    return [...Deno.readDirSync(folder)].every((entry) =>
      !entry.isFile && (!entry.isDirectory || isBare(`${folder}/${entry.name}`))
    );
  } catch {
    return false;
  }
}
