// What an index stages, without the file times that `git status` refreshes in it.
import type { GitFolder } from "./git_folder.ts";
import { HAS_MORE_FLAGS, parseIndex, STAT_BYTES } from "./index_format.ts";

export { hashBytesOf, isIndex } from "./index_format.ts";

const MODE_AT = 24;
const ASSUME_UNCHANGED = 0x8000;

/** By path: "MODE ID STAGE" for each stage, joined by commas. Flags such as skip-worktree follow after a "+". */
export type IndexEntries = Map<string, string>;

/** `folder` is asked for the shared half of a split index. */
export async function readIndex(
  bytes: Uint8Array | undefined,
  hashBytes: number,
  folder: GitFolder,
): Promise<IndexEntries> {
  const entries: IndexEntries = new Map();
  for (const [path, entry] of bytes ? await rowsOf(bytes, hashBytes, folder) : []) {
    entries.set(path, entries.has(path) ? [...entries.get(path)!.split(","), entry].sort().join() : entry);
  }
  return entries;
}

export function sameEntries(a: IndexEntries, b: IndexEntries): boolean {
  return a.size === b.size && a.entries().every(([path, entry]) => b.get(path) === entry);
}

async function rowsOf(bytes: Uint8Array, hashBytes: number, folder: GitFolder): Promise<[string, string][]> {
  const { paths, starts, end } = parseIndex(bytes, hashBytes);
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const rows = starts.map((start, index): [string, string] => {
    const flagsAt = start + STAT_BYTES + hashBytes;
    const flags = numbers.getUint16(flagsAt);
    const special = (flags & ASSUME_UNCHANGED) |
      (flags & HAS_MORE_FLAGS ? numbers.getUint16(flagsAt + 2) : 0);
    const [mode, id] = [numbers.getUint32(start + MODE_AT), bytes.subarray(start + STAT_BYTES, flagsAt)];
    return [
      paths[index],
      `${mode.toString(8)} ${id.toHex()} ${flags >> 12 & 3}${special ? `+${special}` : ""}`,
    ];
  });
  for (let at = end; at + 8 <= bytes.length - hashBytes; at += 8 + numbers.getUint32(at + 4)) {
    if (String.fromCharCode(...bytes.subarray(at, at + 4)) !== "link") continue;
    const shared = await folder.read(`sharedindex.${bytes.subarray(at + 8, at + 8 + hashBytes).toHex()}`);
    if (!shared) break;
    const hasBitmaps = numbers.getUint32(at + 4) > hashBytes;
    const deleted = hasBitmaps ? bitmapAt(numbers, at + 8 + hashBytes) : undefined;
    const replaced = deleted && bitmapAt(numbers, deleted.end);
    const kept = (await rowsOf(shared, hashBytes, folder))
      .map((
        [path, entry],
        index,
      ): [string, string] => [path, replaced?.bits.has(index) ? rows.shift()![1] : entry]);
    return kept.filter((_, index) => !deleted?.bits.has(index)).concat(rows);
  }
  return rows;
}

/** An EWAH bitmap: words of 64 bits, in groups that each start with a run of equal words. */
function bitmapAt(numbers: DataView, start: number): { bits: Set<number>; end: number } {
  const bits = new Set<number>();
  const end = start + 8 + 8 * numbers.getUint32(start + 4);
  for (let [at, bit] = [start + 8, 0]; at < end;) {
    const marker = numbers.getBigUint64(at);
    const runEnd = bit + 64 * Number(marker >> 1n & 0xffff_ffffn);
    while (marker & 1n && bit < runEnd) bits.add(bit++);
    bit = runEnd;
    at += 8;
    for (let left = marker >> 33n; left > 0; left--, at += 8) {
      const word = numbers.getBigUint64(at);
      for (let shift = 0n; shift < 64n; shift++, bit++) if (word >> shift & 1n) bits.add(bit);
    }
  }
  return { bits, end: end + 4 };
}
