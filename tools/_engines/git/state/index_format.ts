// The layout of git's index: https://git-scm.com/docs/index-format

const MAX_PATH_BYTES = 256 * 1024 * 1024;
const SIGNATURE = 0x44495243;
const HEADER_BYTES = 12;
/** An entry starts with the file's times, mode and size, which its hash and two bytes of flags follow. */
export const STAT_BYTES = 40;
export const HAS_MORE_FLAGS = 0x4000;

export interface ParsedIndex {
  /** By entry. In a split index, an entry that replaces one of the shared index has an empty path. */
  paths: string[];
  /** By entry: where it starts. */
  starts: number[];
  /** Where the extensions start. */
  end: number;
}

export function isIndex(bytes: Uint8Array): boolean {
  return bytes.length >= HEADER_BYTES &&
    new DataView(bytes.buffer, bytes.byteOffset).getUint32(0) === SIGNATURE;
}

/** The length of an object's id in the repository that has this config. */
export function hashBytesOf(config: string): number {
  return /objectformat\s*=\s*sha256/i.test(config) ? 32 : 20;
}

/** Throws if the index is cut short. */
export function parseIndex(bytes: Uint8Array, hashBytes: number): ParsedIndex {
  if (!isIndex(bytes)) return { paths: [], starts: [], end: bytes.length };
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  // In version 4 a path gives only what differs from the one before it.
  const sharesBytes = numbers.getUint32(4) === 4;
  // The paths are gathered with a NUL after each, as decoding them at once is much faster than one by one.
  let gathered = new Uint8Array(bytes.length);
  let [length, previous, start] = [0, 0, HEADER_BYTES];
  const starts: number[] = [];
  for (let left = numbers.getUint32(8); left > 0; left--) {
    starts.push(start);
    let at = start + STAT_BYTES + hashBytes;
    at += numbers.getUint16(at) & HAS_MORE_FLAGS ? 4 : 2;
    let shared = 0;
    if (sharesBytes) {
      let dropped = bytes[at] & 0x7f;
      while (bytes[at++] & 0x80) dropped = (dropped + 1) * 0x80 + (bytes[at] & 0x7f);
      shared = Math.max(0, length - previous - 1 - dropped);
      if (length + shared + bytes.length - at > gathered.length) {
        if (length > MAX_PATH_BYTES) throw new RangeError("Git's index is too large.");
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
  const paths = new TextDecoder("utf-8", { ignoreBOM: true }).decode(gathered.subarray(0, length)).split(
    "\0",
  );
  return { paths: paths.slice(0, -1), starts, end: start };
}
