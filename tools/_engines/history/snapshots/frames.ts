// Reading a file and compressing it. The main thread and the worker that helps it both use this.
import { constants, zstdCompressSync } from "node:zlib";

const FASTEST = { [constants.ZSTD_c_compressionLevel]: 1 };
export const SQLITE_HEADER = "SQLite format 3\0";

/** Most files are this small. Starting the compressor takes longer than reading one, and saves about 300 bytes. */
const MAX_UNCOMPRESSED = 2048;
/** zstd's magic number, a frame with no options, and a window of 2 KB. */
const PLAIN_FRAME_HEAD = [0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x08];

/** A zstd frame whose one block holds the bytes as they are. */
function plainFrameOf(bytes: Uint8Array): Uint8Array {
  const lastRawBlock = bytes.length << 3 | 1;
  const frame = new Uint8Array(PLAIN_FRAME_HEAD.length + 3 + bytes.length);
  frame.set([...PLAIN_FRAME_HEAD, lastRawBlock & 0xff, lastRawBlock >> 8, 0]);
  frame.set(bytes, frame.length - bytes.length);
  return frame;
}

export function frameOf(bytes: Uint8Array): Uint8Array {
  if (bytes.length <= MAX_UNCOMPRESSED) return plainFrameOf(bytes);
  // Source code shrinks to about a quarter, and the default buffer suits neither small files nor large ones.
  return zstdCompressSync(bytes, { params: FASTEST, chunkSize: Math.max(1024, bytes.length >> 2) });
}

export function startsAsDatabase(start: Uint8Array): boolean {
  return start[0] === 0x53 &&
    String.fromCharCode(...start.subarray(0, SQLITE_HEADER.length)) === SQLITE_HEADER;
}

/** One buffer serves all but the largest files, as each is used before the next is read. */
const sharedBuffer = new Uint8Array(4 * 1024 * 1024);

/** The file's first `size` bytes, valid until the next call. Undefined if it cannot be read. */
export function startOf(path: string, size: number): Uint8Array | undefined {
  try {
    using file = Deno.openSync(path);
    const bytes = size <= sharedBuffer.length ? sharedBuffer : new Uint8Array(size);
    let filled = 0;
    for (let count; filled < size && (count = file.readSync(bytes.subarray(filled, size)));) filled += count;
    return bytes.subarray(0, filled);
  } catch {
    return undefined;
  }
}

export function joinBytes(pieces: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
  return bytes;
}
