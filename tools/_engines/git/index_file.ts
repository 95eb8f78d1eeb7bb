// Which paths git tracks, read from its index: https://git-scm.com/docs/index-format
import { join } from "node:path";
import { type Repository, textOrNothing } from "./repository.ts";

const MAX_INDEX_BYTES = 256 * 1024 * 1024;
const MAX_REMEMBERED = 8;
const SIGNATURE = 0x44495243;
const HEADER_BYTES = 12;
/** An entry starts with the file's times, mode and size, which its hash and two bytes of flags follow. */
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;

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
    const { ino, size, mtime } = Deno.statSync(join(gitFolder, "index"));
    const stamp = `${ino} ${size} ${mtime?.getTime()}`;
    const known = remembered.get(gitFolder);
    if (known?.stamp === stamp) return known.paths;
    const hashBytes = /objectformat\s*=\s*sha256/i.test(textOrNothing(join(commonFolder, "config")))
      ? 32
      : 20;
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
  const bytes = Deno.readFileSync(file);
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (numbers.getUint32(0) !== SIGNATURE) return [];
  // In version 4 a path gives only what differs from the one before it.
  const sharesBytes = numbers.getUint32(4) === 4;
  // The paths are gathered with a NUL after each, as decoding them at once is much faster than one by one.
  let gathered = new Uint8Array(bytes.length);
  let [length, previous] = [0, 0];
  for (let start = HEADER_BYTES, left = numbers.getUint32(8); left > 0; left--) {
    let at = start + STAT_BYTES + hashBytes;
    at += numbers.getUint16(at) & HAS_MORE_FLAGS ? 4 : 2;
    let shared = 0;
    if (sharesBytes) {
      let dropped = bytes[at] & 0x7f;
      while (bytes[at++] & 0x80) dropped = (dropped + 1) * 0x80 + (bytes[at] & 0x7f);
      shared = Math.max(0, length - previous - 1 - dropped);
      if (length + shared + bytes.length - at > gathered.length) {
        if (length > MAX_INDEX_BYTES) return [];
        gathered = new Uint8Array(gathered.buffer.transfer(2 * gathered.length + shared));
      }
      gathered.copyWithin(length, previous, previous + shared);
    }
    previous = length;
    length += shared;
    while (bytes[at]) gathered[length++] = bytes[at++];
    length++;
    // The earlier versions pad each entry with NULs to a multiple of eight bytes.
    start = sharesBytes ? at + 1 : start + ((at - start + 8) & ~7);
  }
  return new TextDecoder().decode(gathered.subarray(0, length)).split("\0").filter(Boolean);
}
