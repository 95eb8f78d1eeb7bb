import xxhash from "xxhash-wasm";
import { Pacer } from "#base/async/waiting.ts";

/** Part of a file, named by its path or already open. */
export interface FileRange {
  file: string | Deno.FsFile;
  offset: number;
  size: number;
}

export type Content = Uint8Array | FileRange;

/** Enough to tell whether some bytes are still the same. It guards against accidents, not forgery. */
export interface Digest {
  size: number;
  hash: string;
}

const CHUNK = 1024 * 1024;
const hasher = await xxhash();

export function sizeOf(content: Content): number {
  return content instanceof Uint8Array ? content.length : content.size;
}

export function hashText(text: string): string {
  return hasher.h64ToString(text);
}

/** Feeds the content to `take` in pieces, in flat memory. A piece is valid only during that call. */
export async function forEachChunk(content: Content, take: (piece: Uint8Array) => void): Promise<void> {
  if (content instanceof Uint8Array) {
    for (let at = 0; at < content.length; at += CHUNK) take(content.subarray(at, at + CHUNK));
    return;
  }
  const file = typeof content.file === "string" ? Deno.openSync(content.file) : content.file;
  try {
    const buffer = new Uint8Array(Math.min(CHUNK, content.size));
    const pacer = new Pacer();
    for (let done = 0; done < content.size;) {
      if (pacer.isOver) await pacer.pass();
      if (file === content.file || (done === 0 && content.offset > 0)) {
        file.seekSync(content.offset + done, Deno.SeekMode.Start);
      }
      const length = file.readSync(buffer.subarray(0, content.size - done));
      if (length === null) return;
      take(buffer.subarray(0, length));
      done += length;
    }
  } finally {
    if (file !== content.file) file.close();
  }
}

/** `also` sees every piece on the way. */
export async function digestOf(content: Content, also?: (piece: Uint8Array) => void): Promise<Digest> {
  const state = hasher.create64();
  let size = 0;
  await forEachChunk(content, (piece) => {
    state.update(piece);
    size += piece.length;
    also?.(piece);
  });
  return { size, hash: state.digest().toString(36) };
}

/** The hash of a file's first megabyte, for changes that must not read all of a large file. */
export async function headHash(file: string, size: number): Promise<string> {
  return (await digestOf({ file, offset: 0, size: Math.min(size, CHUNK) })).hash;
}

export function sameDigest(a: Digest, b: Digest): boolean {
  return a.size === b.size && a.hash === b.hash;
}

export async function bytesOf(content: Content): Promise<Uint8Array> {
  if (content instanceof Uint8Array) return content;
  const bytes = new Uint8Array(content.size);
  let filled = 0;
  await forEachChunk(content, (piece) => {
    bytes.set(piece, filled);
    filled += piece.length;
  });
  return bytes.subarray(0, filled);
}

export function writeFully(file: Deno.FsFile, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) written += file.writeSync(bytes.subarray(written));
}
