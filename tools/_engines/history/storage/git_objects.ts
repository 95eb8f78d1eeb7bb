// Finds a file's contents among the git objects that the history keeps. They are compressed, but git names each by
// a hash of its content: a loose object has that id as its name, and a pack lists it in its `.idx`.
import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import { isObjectName } from "../../git/state/mod.ts";
import { bytesOf } from "../../transaction/mod.ts";
import { type Content, digestOf, MAX_INLINE_FILE } from "../../transaction/internals.ts";

const [CR, LF] = [0x0d, 0x0a];
/** Version 2 of a pack's index: its first 8 bytes, then 256 running counts, then the sorted ids. */
const INDEX = { start: "ff744f6300000002", countAt: 1028, idsAt: 1032 };

async function idsOfBytes(content: Content, size: number): Promise<string[]> {
  const blobs = ["sha1", "sha256"].map((name) => createHash(name).update(`blob ${size}\0`));
  // Git LFS names its objects by the plain SHA-256.
  const hashes = [...blobs, createHash("sha256")];
  await digestOf(content, (piece) => hashes.forEach((hash) => hash.update(piece)));
  return hashes.map((hash) => hash.digest("hex"));
}

/** The ids that git may have given this content, also after turning CRLF into LF. */
export async function objectIdsOf(content: Content, size: number): Promise<string[]> {
  const ids = await idsOfBytes(content, size);
  const bytes = size <= MAX_INLINE_FILE ? await bytesOf(content) : undefined;
  if (!bytes?.includes(CR)) return ids;
  const withLf = bytes.filter((byte, at) => byte !== CR || bytes[at + 1] !== LF);
  return [...ids, ...await idsOfBytes(withLf, withLf.length)];
}

/** The id of the loose object at this path, or the name of a pack's file. Undefined for any other path. */
export function objectNameAt(path: string): string | undefined {
  const name = basename(path);
  if (!isObjectName(name) || !/[\\/]objects[\\/]/.test(path)) return undefined;
  // A loose object's folder has the first two letters of its id.
  return /^(.{38}|.{62})$/.test(name) ? basename(dirname(path)) + name : name;
}

/** An index that cannot be read counts as listing them, as its pack may hold anything. */
function listsAny(index: Uint8Array | undefined, idBytes: number, ids: Set<string>): boolean {
  if (!index || index.length < INDEX.idsAt || index.subarray(0, 8).toHex() !== INDEX.start) return true;
  const end = INDEX.idsAt + idBytes * new DataView(index.buffer, index.byteOffset).getUint32(INDEX.countAt);
  for (let at = INDEX.idsAt; at < Math.min(end, index.length); at += idBytes) {
    if (ids.has(index.subarray(at, at + idBytes).toHex())) return true;
  }
  return false;
}

/** Those of the files that are an object with one of the ids, or part of a pack that has one. */
export async function objectsHolding<File extends { path: string }>(
  ids: Set<string>,
  files: File[],
  read: (file: File) => Promise<Content | undefined>,
): Promise<File[]> {
  const found: File[] = [];
  for (const [stem, parts] of Map.groupBy(files, ({ path }) => objectNameAt(path)?.split(".")[0])) {
    if (!stem || ids.size === 0) continue;
    const index = parts.find(({ path }) => path.endsWith(".idx"));
    const content = index && await read(index);
    const holdsOne = stem.startsWith("pack-")
      ? listsAny(content && await bytesOf(content), (stem.length - "pack-".length) / 2, ids)
      : ids.has(stem);
    if (holdsOne) found.push(...parts);
  }
  return found;
}
