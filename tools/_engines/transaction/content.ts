import xxhash from "xxhash-wasm";
import { Pacer } from "#base/async/waiting.ts";

/** Part of a file, named by its path or already open. */
export interface FileRange {
  file: string | Deno.FsFile;
  offset: number;
  size: number;
  /** It is all of a file, to which a link can be made in place of a copy. */
  isWholeFile?: boolean;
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
  if (content instanceof Uint8Array && !also) return { size: content.length, hash: hashBytes(content) };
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
export async function headHash(source: string | Content, size: number): Promise<string> {
  const whole = typeof source === "string" ? { file: source, offset: 0, size } : source;
  const length = Math.min(size, CHUNK);
  return (await digestOf(
    whole instanceof Uint8Array ? whole.subarray(0, length) : { ...whole, size: length },
  )).hash;
}

/** Stands in for the hash of a file that is too large or not allowed to be read. */
export function stampOf(ino: number | null, mtime: number | undefined): string {
  return `stamp-${ino}-${mtime}`;
}

export function isStamp({ hash }: Digest): boolean {
  return hash.startsWith("stamp-");
}

export function hashBytes(bytes: Uint8Array): string {
  if (bytes.length <= CHUNK) return hasher.h64Raw(bytes).toString(36);
  // The hasher's memory grows to the largest piece that it is given, and never shrinks.
  const state = hasher.create64();
  for (let at = 0; at < bytes.length; at += CHUNK) state.update(bytes.subarray(at, at + CHUNK));
  return state.digest().toString(36);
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
