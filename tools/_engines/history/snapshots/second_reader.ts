// When there are many files to store, a worker takes them from the end of the list while the main thread works
// from its start. Whatever the worker does not finish is left to the main thread, so its failure costs only time.
import { workerUrl } from "#base/system/installation.ts";
import type { Pack } from "./pack.ts";
import { pathOf, type Unread } from "./walk.ts";

/** For fewer, starting a worker takes longer than it saves. */
const MIN_FILES = 2000;
const BATCH = { files: 256, bytes: 4 * 1024 * 1024 };
/** The main thread hands out batches only when it pauses, so the worker must have enough to last until then. */
const BATCHES_AHEAD = 20;

export type Batch = [path: string, size: number][];

export interface ReadBatch {
  found: ({ hash: string; size: number; frameSize: number } | undefined)[];
  /** One after the other. */
  frames: Uint8Array<ArrayBuffer>;
}

export class SecondReader implements Disposable {
  /** The files that the worker has stored. */
  readonly done = new Set<Unread>();
  /** The index of the file that the main thread is at. */
  reached = 0;
  #next: number;
  readonly #sent: { files: Unread[]; first: number }[] = [];
  readonly #received: ReadBatch[] = [];
  readonly #worker: Worker | undefined;

  constructor(private readonly unread: Unread[], private readonly pack: Pack) {
    this.#next = unread.length - 1;
    if (unread.length < MIN_FILES || navigator.hardwareConcurrency < 2) return;
    this.#worker = new Worker(workerUrl("tools/_engines/history/snapshots/reader.worker.ts"), {
      type: "module",
    });
    this.#worker.onerror = (event) => event.preventDefault();
    this.#worker.onmessage = ({ data }) => {
      this.#received.push(data);
      this.#send();
    };
    for (let count = 0; count < BATCHES_AHEAD; count++) this.#send();
  }

  /** Stores what the worker has read since the last call. */
  collect(): void {
    for (const { found, frames } of this.#received.splice(0)) {
      const { files, first } = this.#sent.shift()!;
      if (first <= this.reached) continue;
      let at = 0;
      for (const [index, read] of found.entries()) {
        if (!read) continue;
        this.pack.addFrame(read.hash, frames.subarray(at, at += read.frameSize));
        Object.assign(files[index].entry, { size: read.size, value: read.hash });
        this.done.add(files[index]);
      }
    }
  }

  #send(): void {
    const files: Unread[] = [];
    for (
      let bytes = 0;
      this.#next > this.reached && files.length < BATCH.files && bytes < BATCH.bytes;
      this.#next--
    ) {
      const { kind, size } = this.unread[this.#next].entry;
      if (kind !== "file" || size > BATCH.bytes) continue;
      files.push(this.unread[this.#next]);
      bytes += size;
    }
    if (files.length === 0) return;
    this.#sent.push({ files, first: this.#next + 1 });
    this.#worker!.postMessage(files.map((file) => [pathOf(file), file.entry.size]) satisfies Batch);
  }

  [Symbol.dispose](): void {
    this.#worker?.terminate();
  }
}
