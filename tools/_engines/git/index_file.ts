// Which paths git tracks, read from its index.
import { join } from "node:path";
import { versionStamp } from "#base/files/entries.ts";
import { type Repository, textOrNothing } from "./repository.ts";
import { hashBytesOf, parseIndex } from "./state/index_format.ts";

const MAX_INDEX_BYTES = 256 * 1024 * 1024;
const MAX_REMEMBERED = 8;

/** The files that one repository tracks. Paths are relative to its top, with slashes. */
export class TrackedPaths {
  readonly #withFolders = new Map<boolean, Set<string>>();

  #byFolder?: Map<string, string[]>;

  constructor(private readonly files: readonly string[]) {}

  /** The files by the folder that holds them, which is "" for the top. */
  get byFolder(): ReadonlyMap<string, readonly string[]> {
    return this.#byFolder ??= Map.groupBy(
      this.files,
      (file) => file.slice(0, Math.max(0, file.lastIndexOf("/"))),
    );
  }

  /** Whether the path is tracked, or is a folder that holds something tracked. */
  has(path: string, ignoresCase: boolean): boolean {
    // macOS lists a name decomposed, and git stores it composed.
    const keyOf = (each: string): string => (ignoresCase ? each.toLowerCase() : each).normalize();
    let paths = this.#withFolders.get(ignoresCase);
    if (!paths) {
      this.#withFolders.set(ignoresCase, paths = new Set());
      for (const file of this.files) {
        for (let at = keyOf(file); at && !paths.has(at); at = at.slice(0, Math.max(0, at.lastIndexOf("/")))) {
          paths.add(at);
        }
      }
    }
    return paths.has(keyOf(path));
  }
}

/** The indexes that were read last, by git folder. A stamp tells an index from a later one. */
const remembered = new Map<string, { stamp: string; paths: TrackedPaths }>();

/** Without a readable index nothing counts as tracked, so the ignore rules alone decide. */
export function trackedPaths({ gitFolder, commonFolder }: Repository): TrackedPaths {
  try {
    const stamp = versionStamp(Deno.statSync(join(gitFolder, "index")));
    const known = remembered.get(gitFolder);
    if (known?.stamp === stamp) return known.paths;
    const hashBytes = hashBytesOf(textOrNothing(join(commonFolder, "config")));
    // With core.splitIndex, most entries are in a second file.
    const parts = [...Deno.readDirSync(gitFolder)].filter(({ name }) =>
      /^(index|sharedindex\.\w+)$/.test(name)
    );
    const paths = new TrackedPaths(parts.flatMap(({ name }) => pathsIn(join(gitFolder, name), hashBytes)));
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(gitFolder, { stamp, paths });
    return paths;
  } catch {
    return new TrackedPaths([]);
  }
}

function pathsIn(file: string, hashBytes: number): string[] {
  const { isFile, size } = Deno.statSync(file);
  if (!isFile || size > MAX_INDEX_BYTES) return [];
  return parseIndex(Deno.readFileSync(file), hashBytes).paths.filter(Boolean);
}
