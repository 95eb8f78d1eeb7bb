import { ToolError } from "../../../policy/errors.ts";
import { workerUrl } from "../../installation.ts";
import { sleep } from "../../waiting.ts";
import type { Splice } from "../text/splice.ts";
import type { MatchJob } from "./matching.ts";

export const REGEX_SECONDS = 5;
/** A sound regex gets through far more than this in a second. */
const CHARS_PER_EXTRA_SECOND = 2_000_000;
const MOST_WORKERS = 4;

const idle: Worker[] = [];
let busy = 0;

/** Runs a caller's regex on another thread, where it can be stopped however badly it backtracks. */
export async function runInWorker(job: MatchJob, signal: AbortSignal): Promise<Splice[][]> {
  while (busy >= MOST_WORKERS) await sleep(2, signal);
  signal.throwIfAborted();
  const worker = idle.pop() ?? new Worker(workerUrl("tools/fs/regex/regex.worker.ts"), { type: "module" });
  const seconds = REGEX_SECONDS +
    Math.floor(job.texts.reduce((sum, text) => sum + text.length, 0) / CHARS_PER_EXTRA_SECOND);
  const { promise, resolve, reject } = Promise.withResolvers<Splice[][]>();
  const cancel = (): void => reject(signal.reason);
  const timer = setTimeout(() => reject(tooSlow(`did not finish in ${seconds} s`)), seconds * 1000);
  signal.addEventListener("abort", cancel);
  worker.onmessage = ({ data }) => resolve(data);
  worker.onerror = (
    event,
  ) => (event.preventDefault(), reject(new ToolError("failed", `The regex failed: ${event.message}`)));
  busy++;
  try {
    worker.postMessage(job);
    const splices = await promise;
    idle.push(worker);
    return splices;
  } catch (error) {
    worker.terminate();
    throw error;
  } finally {
    busy--;
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
  }
}

export function tooSlow(what: string): ToolError {
  return new ToolError(
    "timeout",
    `The regex ${what}: it backtracks too much.`,
    "Avoid a repeat inside a repeat, as in (a+)+.",
  );
}
