import { join } from "node:path";
import { writeFully } from "#base/files/flush.ts";
import type { Content } from "./content.ts";

const MEMORY_BYTES = 24 * 1024 * 1024;

/** Holds a plan's new contents: the first in memory, the rest in a nameless file that no crash can leave behind. */
export class Spool {
  #inMemory = 0;
  #onDisk = 0;
  #file: Deno.FsFile | undefined;
  /** The room that each content in the file has, by its offset. */
  readonly #room = new Map<number, number>();

  constructor(private readonly folder: string) {}

  /** `replaced` is an earlier content that is no longer needed. Its room is used again. */
  keep(bytes: Uint8Array, replaced?: Content): Content {
    if (replaced instanceof Uint8Array) this.#inMemory -= replaced.length;
    if (this.#inMemory < MEMORY_BYTES) {
      this.#inMemory += bytes.length;
      return bytes;
    }
    const file = this.#file ??= this.#open();
    const isInFile = replaced !== undefined && "file" in replaced && replaced.file === file;
    const fits = isInFile && bytes.length <= this.#room.get(replaced.offset)!;
    const offset = fits ? replaced.offset : this.#onDisk;
    if (!fits) {
      // A content that has grown once tends to grow again.
      this.#room.set(offset, Math.ceil(bytes.length * (isInFile ? 1.5 : 1)));
      this.#onDisk += this.#room.get(offset)!;
    }
    file.seekSync(offset, Deno.SeekMode.Start);
    writeFully(file, bytes);
    return { file, offset, size: bytes.length };
  }

  close(): void {
    this.#file?.close();
  }

  #open(): Deno.FsFile {
    Deno.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const path = join(this.folder, `spool-${crypto.randomUUID()}`);
    const file = Deno.openSync(path, { createNew: true, read: true, write: true, mode: 0o600 });
    Deno.removeSync(path);
    return file;
  }
}
