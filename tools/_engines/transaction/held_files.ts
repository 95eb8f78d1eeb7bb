// Contents that are kept as files of their own, by a second name for the same bytes where the volume allows.
import { dirname, join } from "node:path";
import { lstat, namesIn, removeIfThere } from "#base/files/entries.ts";
import { type Digest, digestOf, type FileRange, isStamp, sameDigest } from "./content.ts";

/** Copies a file with its time, and flushes the copy. It is a clone on volumes that have them. */
export async function holdCopy(source: string, held: string): Promise<void> {
  Deno.mkdirSync(dirname(held), { recursive: true, mode: 0o700 });
  try {
    const { mtime } = Deno.statSync(source);
    await Deno.copyFile(source, held);
    Deno.chmodSync(held, 0o600);
    using file = Deno.openSync(held, { write: true });
    file.utimeSync(new Date(), mtime!);
    await file.syncData();
  } catch (error) {
    removeIfThere(held);
    throw error;
  }
}

/** False where no link can be made, as across volumes. The folder must be there. */
export function tryToLink(source: string, link: string): boolean {
  try {
    Deno.linkSync(source, link);
    return true;
  } catch (error) {
    return error instanceof Deno.errors.AlreadyExists;
  }
}

export async function holdByLinkOrCopy(source: string, held: string): Promise<void> {
  Deno.mkdirSync(dirname(held), { recursive: true, mode: 0o700 });
  if (!tryToLink(source, held)) await holdCopy(source, held);
}

/** The held file, if it still has these bytes. A link changes when its other name is written in place. */
export async function heldContent(held: string, wanted: Digest): Promise<FileRange | undefined> {
  const info = lstat(held);
  if (!info?.isFile || info.size !== wanted.size) return undefined;
  const range = { file: held, offset: 0, size: info.size, isWholeFile: true };
  const isIntact = isStamp(wanted)
    ? wanted.hash.endsWith(`-${info.mtime?.getTime()}`)
    : sameDigest(await digestOf(range), wanted);
  return isIntact ? range : undefined;
}

/** The disk space that removing the entry would free. A link to a file that is still in use takes none. */
export function ownBytesBelow(path: string): number {
  const info = lstat(path);
  if (!info?.isDirectory) return info?.isFile && (info.nlink ?? 1) === 1 ? info.size : 0;
  return namesIn(path).reduce((sum, name) => sum + ownBytesBelow(join(path, name)), 0);
}
