import { join } from "node:path";
import { type Content, writeFully } from "./content.ts";

const MEMORY_BYTES = 24 * 1024 * 1024;

/** Holds a plan's new contents: the first in memory, the rest in a nameless file that no crash can leave behind. */
export class Spool {
  #inMemory = 0;
  #onDisk = 0;
  #file: Deno.FsFile | undefined;

  constructor(private readonly folder: string) {}

  keep(bytes: Uint8Array): Content {
    if (this.#inMemory < MEMORY_BYTES) {
      this.#inMemory += bytes.length;
      return bytes;
    }
    this.#file ??= this.#open();
    this.#file.seekSync(this.#onDisk, Deno.SeekMode.Start);
    writeFully(this.#file, bytes);
    this.#onDisk += bytes.length;
    return { file: this.#file, offset: this.#onDisk - bytes.length, size: bytes.length };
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
