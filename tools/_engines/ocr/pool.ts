import { ToolError } from "#base/errors.ts";
import { workerUrl } from "#base/system/installation.ts";
import type { ReadLine } from "./entry.ts";
import { type Language, languageFiles } from "./languages.ts";
import type { Layout } from "./layout.ts";
import type { TextLine } from "./lines.ts";
import type { Owners } from "./edges.ts";
import type { Pixels } from "./pixels.ts";

/** What a worker can do. */
export interface Tasks {
  load(files: Record<Language, string>): Promise<void>;
  layOut(pixels: Pixels): Layout;
  read(line: TextLine, pixels: Pixels, owners: Owners): ReadLine[];
}

export interface Request {
  task: keyof Tasks;
  args: unknown[];
}

export interface WorkerReply {
  value?: unknown;
  failure?: Pick<ToolError, "code" | "message" | "next">;
}

export type Progress = (done: number, total: number) => void;

const MAX_WORKERS = 4;
/** Each worker must load the models, which a small picture does not repay. */
const PIXELS_PER_WORKER = 250_000;

/** A worker thread that takes one task at a time. */
class Reader {
  readonly #worker = new Worker(workerUrl("tools/_engines/ocr/ocr.worker.ts"), { type: "module" });
  #failure?: unknown;
  #reject?: (reason: unknown) => void;

  constructor() {
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.end(
        new ToolError(
          "failed",
          `The OCR engine stopped: ${event.message}`,
          "Try a smaller picture or region.",
        ),
      );
    };
  }

  run<Name extends keyof Tasks>(
    task: Name,
    ...args: Parameters<Tasks[Name]>
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#reject = reject;
      this.#worker.onmessage = ({ data: { value, failure } }) =>
        failure ? reject(new ToolError(failure.code, failure.message, failure.next)) : resolve(value);
      this.#worker.postMessage({ task, args } satisfies Request);
    });
  }

  /** Stops the thread, and fails its present and later tasks with `reason`. */
  end(reason: unknown): void {
    this.#failure ??= reason;
    this.#reject?.(reason);
    this.#worker.terminate();
  }
}

/** The worker threads of one call. They end when it is cancelled, or else on `dismiss`. */
export class OcrPool {
  readonly #readers: Reader[];
  readonly #ready = new Map<Reader, Promise<void>>();

  constructor(pixelCount: number, private readonly signal: AbortSignal) {
    signal.throwIfAborted();
    const length = Math.min(
      MAX_WORKERS,
      navigator.hardwareConcurrency,
      Math.ceil(pixelCount / PIXELS_PER_WORKER),
    );
    this.#readers = Array.from({ length }, () => new Reader());
    signal.addEventListener("abort", this.dismiss);
    // The others load while the first lays the picture out. A failure shows when `read` awaits it.
    for (const reader of this.#readers.slice(1)) this.#prepare(reader).catch(() => {});
  }

  #prepare(reader: Reader): Promise<void> {
    if (!this.#ready.has(reader)) this.#ready.set(reader, reader.run("load", languageFiles()));
    return this.#ready.get(reader)!;
  }

  layOut(pixels: Pixels): Promise<Layout> {
    return this.#readers[0].run("layOut", pixels);
  }

  async read(pixels: Pixels, { lines, owners }: Layout, progress?: Progress): Promise<ReadLine[]> {
    const results: ReadLine[][] = [];
    let [taken, done] = [0, 0];
    await Promise.all(this.#readers.map(async (reader) => {
      await this.#prepare(reader);
      while (taken < lines.length) {
        const index = taken++;
        results[index] = await reader.run("read", lines[index], pixels, owners);
        progress?.(++done, lines.length);
      }
    }));
    return results.flat();
  }

  readonly dismiss = (): void => {
    this.signal.removeEventListener("abort", this.dismiss);
    for (const reader of this.#readers) reader.end(this.signal.reason);
  };
}
