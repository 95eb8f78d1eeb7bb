import { ToolError } from "../../../policy/errors.ts";
import { workerUrl } from "../../installation.ts";
import type { ReadLine } from "./entry.ts";
import { type Language, languageFiles } from "./languages.ts";
import type { Line } from "./lines.ts";
import type { Owners } from "./marks.ts";
import type { Pixels } from "./pixels.ts";

/** What a worker can do. */
export interface Tasks {
  load(files: Record<Language, string>): Promise<void>;
  layOut(pixels: Pixels): { lines: Line[]; owners: Owners };
  read(line: Line, pixels: Pixels, owners: Owners): ReadLine[];
}

export interface Request {
  task: keyof Tasks;
  args: unknown[];
}

export interface Reply {
  value?: unknown;
  failure?: Pick<ToolError, "code" | "message" | "next">;
}

export type Progress = (done: number, total: number) => void;

const MOST_WORKERS = 4;
/** Each worker must load the models, which a small picture does not repay. */
const PIXELS_PER_WORKER = 250_000;

/** A worker thread that takes one task at a time. */
class Reader {
  readonly #worker = new Worker(workerUrl("tools/computer/ocr/ocr.worker.ts"), { type: "module" });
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

/** Finds and reads the lines of a picture on worker threads, which last no longer than the call. */
export async function readPixels(
  pixels: Pixels,
  signal: AbortSignal,
  progress?: Progress,
): Promise<ReadLine[]> {
  signal.throwIfAborted();
  const count = Math.min(
    MOST_WORKERS,
    navigator.hardwareConcurrency,
    Math.ceil(pixels.width * pixels.height / PIXELS_PER_WORKER),
  );
  const readers = Array.from({ length: count }, () => new Reader());
  const dismiss = (): void => readers.forEach((reader) => reader.end(signal.reason));
  signal.addEventListener("abort", dismiss);
  try {
    const layout = readers[0].run("layOut", pixels);
    const results: ReadLine[][] = [];
    let [taken, done] = [0, 0];
    await Promise.all(readers.map(async (reader) => {
      if (reader === readers[0]) await layout;
      await reader.run("load", languageFiles());
      const { lines, owners } = await layout;
      while (taken < lines.length) {
        const index = taken++;
        results[index] = await reader.run("read", lines[index], pixels, owners);
        progress?.(++done, lines.length);
      }
    }));
    return results.flat();
  } finally {
    signal.removeEventListener("abort", dismiss);
    dismiss();
  }
}
