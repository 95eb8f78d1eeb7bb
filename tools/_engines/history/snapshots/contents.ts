// Where a snapshot's bytes are. Ordinary files are in the pack. Larger ones are copies in `large/`, and the largest
// are links there, which survive deletion and replacement but not a write in place. Git's objects never change,
// so they are links in `objects/`.
import { join } from "node:path";
import { lstat, removeIfThere } from "#base/files/entries.ts";
import { flushFolder } from "#base/files/flush.ts";
import {
  type Content,
  type Digest,
  digestOf,
  type FileRange,
  heldContent,
  holdCopy,
  isStamp,
  MAX_INLINE_FILE,
  tryToLink,
} from "../../transaction/internals.ts";
import { SQLITE_HEADER, startOf, startsAsDatabase } from "./frames.ts";
import { Pack } from "./pack.ts";

export interface StoredFile extends Digest {
  isDatabase?: boolean;
}

export class Contents {
  readonly pack: Pack;
  readonly largeFolder: string;
  readonly objectsFolder: string;
  /** The folders that have got a name since the last flush. */
  readonly #unflushed = new Set<string>();

  constructor(folder: string) {
    this.pack = new Pack(folder);
    this.largeFolder = join(folder, "large");
    this.objectsFolder = join(folder, "objects");
  }

  /** Stores a copy of the file's first `size` bytes. Undefined if the file cannot be read. */
  async addFile(path: string, size: number): Promise<StoredFile | undefined> {
    if (size > MAX_INLINE_FILE) return await this.#addLarge(path, size);
    const bytes = startOf(path, size);
    return bytes &&
      { size: bytes.length, hash: this.pack.add(bytes), isDatabase: startsAsDatabase(bytes) || undefined };
  }

  /** False if the volume allows no link. */
  linkLarge(path: string, stamp: string): boolean {
    return tryToLink(path, this.#heldPath(this.largeFolder, stamp));
  }

  async copyLarge(path: string, stamp: string): Promise<void> {
    const held = this.#heldPath(this.largeFolder, stamp);
    if (!lstat(held)) await holdCopy(path, held);
  }

  /** False if the volume allows no link. */
  linkObject(path: string, name: string): boolean {
    return tryToLink(path, this.#heldPath(this.objectsFolder, name));
  }

  /** Whether the bytes should be there. Only `read` checks them all. */
  async has(wanted: Digest): Promise<boolean> {
    if (isStamp(wanted)) return await this.read(wanted) !== undefined;
    return wanted.size > MAX_INLINE_FILE
      ? !!lstat(join(this.largeFolder, wanted.hash))
      : this.pack.has(wanted.hash);
  }

  /** Undefined if the bytes are damaged or gone. */
  async read(wanted: Digest): Promise<Content | undefined> {
    if (wanted.size <= MAX_INLINE_FILE) return this.pack.read(wanted.hash);
    return await heldContent(join(this.largeFolder, wanted.hash), wanted);
  }

  readObject(name: string): FileRange | undefined {
    const file = join(this.objectsFolder, name);
    const size = lstat(file)?.size;
    return size === undefined ? undefined : { file, offset: 0, size, isWholeFile: true };
  }

  flush(): void {
    for (const folder of this.#unflushed) flushFolder(folder);
    this.#unflushed.clear();
    this.pack.flush();
  }

  #heldPath(folder: string, name: string): string {
    if (!this.#unflushed.has(folder)) Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#unflushed.add(folder);
    return `${folder}/${name}`;
  }

  async #addLarge(path: string, size: number): Promise<StoredFile | undefined> {
    const start = startOf(path, SQLITE_HEADER.length);
    if (!start) return undefined;
    const isDatabase = startsAsDatabase(start) || undefined;
    const found = await digestOf({ file: path, offset: 0, size });
    if (await this.read(found)) return { ...found, isDatabase };
    // The file may change meanwhile, so the copy is named by its own hash.
    const draft = this.#heldPath(this.largeFolder, "draft");
    await holdCopy(path, draft);
    const copied = await digestOf({ file: draft, offset: 0, size: Deno.statSync(draft).size });
    if (copied.size > MAX_INLINE_FILE) Deno.renameSync(draft, join(this.largeFolder, copied.hash));
    else this.pack.add(Deno.readFileSync(draft));
    removeIfThere(draft);
    return { ...copied, isDatabase };
  }
}
