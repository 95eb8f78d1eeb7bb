// Notices what a server writes into the project: an index, a lock file, build output. It puts these beside the
// project files, so only those folders are listed.
import { join } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";

/** Each entry's path, with the time of its last change if it is a file. */
function entriesIn(folders: Set<string>): Map<string, number | undefined> {
  const entries = new Map<string, number | undefined>();
  for (const folder of folders) {
    try {
      for (const { name, isFile } of Deno.readDirSync(folder)) {
        const path = join(folder, name);
        entries.set(path, isFile ? lstat(path)?.mtime?.getTime() : undefined);
      }
    } catch {
      // The call has moved the folder.
    }
  }
  return entries;
}

export class WrittenFiles {
  readonly #before = new Map<string, number | undefined>();
  readonly #folders = new Set<string>();
  readonly #edited: string[] = [];

  constructor(folders: string[]) {
    this.watch(folders);
  }

  watch(folders: string[]): void {
    const added = new Set(folders).difference(this.#folders);
    for (const folder of added) this.#folders.add(folder);
    for (const [path, time] of entriesIn(added)) this.#before.set(path, time);
  }

  /** Our own edits are not the server's. */
  except(paths: string[]): void {
    for (const path of paths) this.#edited.push(path);
  }

  /** What has appeared or changed since its folder was first watched. */
  list(): string[] {
    return [...entriesIn(this.#folders)]
      .filter(([path, time]) => !this.#before.has(path) || this.#before.get(path) !== time)
      .map(([path]) => path).filter((path) => !this.#edited.some((edited) => isWithin(edited, path))).sort();
  }
}
