import { ToolError } from "#base/errors.ts";
import { workerUrl } from "#base/system/installation.ts";
import { sleep } from "#base/async/waiting.ts";
import type { Splice } from "../text/mod.ts";
import { type Failure, runJobWithin } from "./deadline.ts";
import type { MatchJob } from "./matching.ts";
import { type PackedMatches, unpack } from "./packing.ts";

export const REGEX_SECONDS = 5;
/** A sound regex gets through far more than this in a second. */
const CHARS_PER_EXTRA_SECOND = 2_000_000;
const AT_ONCE_MS = 40;
/** V8 may pass over a whole text before it notices a timeout, so a longer one never runs on the main thread. */
const AT_ONCE_CHARS = 1_000_000;
const MAX_WORKERS = 4;

const idle: Worker[] = [];
let busy = 0;

/** Runs a caller's regex, however badly it backtracks. One that is not done at once moves to another thread. */
export async function runGuarded(job: MatchJob, signal: AbortSignal): Promise<Splice[][]> {
  const chars = job.texts.reduce((sum, text) => sum + text.length, 0);
  const seconds = REGEX_SECONDS + Math.floor(chars / CHARS_PER_EXTRA_SECOND);
  let found = chars <= AT_ONCE_CHARS ? runJobWithin(job, AT_ONCE_MS) : "timeout";
  if (found === "timeout") found = await runInWorker(job, seconds * 1000, signal);
  if (found === "timeout") throw tooSlow(`did not finish in ${seconds} s`);
  if (found !== "stack overflow") return found;
  throw new ToolError(
    "too_large",
    "The regex repeats a group millions of times in one match, which is more than can be kept track of.",
    "Repeat one character instead: (?s:.*?) in the place of (.|\\n)*.",
  );
}

async function runInWorker(job: MatchJob, ms: number, signal: AbortSignal): Promise<Splice[][] | Failure> {
  while (busy >= MAX_WORKERS) await sleep(2, signal);
  signal.throwIfAborted();
  const worker = idle.pop() ??
    new Worker(workerUrl("tools/_engines/regex/regex.worker.ts"), { type: "module" });
  const { promise, resolve, reject } = Promise.withResolvers<PackedMatches | Failure>();
  const cancel = (): void => reject(signal.reason);
  signal.addEventListener("abort", cancel);
  worker.onmessage = ({ data }) => resolve(data);
  worker.onerror = (event) => {
    event.preventDefault();
    reject(new ToolError("failed", `The regex failed: ${event.message}`));
  };
  busy++;
  try {
    worker.postMessage({ job, ms });
    const packed = await promise;
    idle.push(worker);
    return typeof packed === "string" ? packed : unpack(packed, signal);
  } catch (error) {
    worker.terminate();
    throw error;
  } finally {
    busy--;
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
