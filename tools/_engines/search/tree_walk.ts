import { type Selection, sortByPath } from "./selection.ts";

type Kind = Pick<Deno.DirEntry, "isFile" | "isDirectory" | "isSymlink">;
export type Found = [relative: string, kind: Kind];

const FILE: Kind = { isFile: true, isDirectory: false, isSymlink: false };
const FOLDER: Kind = { isFile: false, isDirectory: true, isSymlink: false };

/** What the selected folder itself holds, in order, ignored or not. */
export function entriesOf(selection: Selection): Found[] {
  return childrenOf(selection, "", (relative) => selection.allows(relative));
}

/**
 * All below the selected folder, in order and in flat memory. ripgrep lists the files,
 * but neither links nor folders, so those are read here and merged in.
 */
export async function* walkTree(selection: Selection): AsyncGenerator<Found[]> {
  /** The folders above the latest file, each with what is still to come of its links and folders, last first. */
  const open: { prefix: string; waiting: Found[] }[] = [];
  const enter = (prefix: string): number =>
    open.push({ prefix, waiting: othersIn(selection, prefix).reverse() });
  const unlisted = (found: Found): Found[] => withoutFiles(selection, found);
  const leave = (): Found[] => open.pop()!.waiting.reverse().flatMap(unlisted);
  enter("");
  for await (const files of selection.filesInOrder()) {
    const batch: Found[][] = [];
    for (const file of files) {
      if (!selection.keeps(file)) continue;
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
  while (open.length > 0) yield leave();
}

function childrenOf(
  selection: Selection,
  prefix: string,
  wanted: (relative: string, entry: Deno.DirEntry) => boolean,
): Found[] {
  const entries = [...Deno.readDirSync(selection.absolute(prefix))];
  selection.noteEntries(prefix, entries.map(({ name }) => name));
  const children = entries.map((entry): [string, Deno.DirEntry] => [prefix + entry.name, entry]);
  return sortByPath(children.filter((child) => wanted(...child)), ([relative]) => relative);
}

function othersIn(selection: Selection, prefix: string): Found[] {
  try {
    return childrenOf(
      selection,
      prefix,
      (relative, { name, isFile, isDirectory }) =>
        !isFile && name !== ".git" && selection.keeps(relative, isDirectory),
    );
  } catch {
    // ripgrep reports a folder that cannot be read.
    return [];
  }
}

/** What to list for a link, or for a folder in which ripgrep listed nothing. */
function withoutFiles(selection: Selection, found: Found): Found[] {
  const [relative, { isDirectory }] = found;
  if (!isDirectory || relative.split("/").length >= selection.depth) return [found];
  return [found, ...othersIn(selection, `${relative}/`).flatMap((inner) => withoutFiles(selection, inner))];
}
