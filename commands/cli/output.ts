import { utf8 } from "#base/text/strings.ts";
import { sleep } from "#base/async/waiting.ts";
import type { Channel } from "../../tools/tool.ts";

const PATIENCE_AFTER_STOP_MS = 500;

/** Both channels share one line of writes, so that they keep their order on a common screen or file. */
let last: Promise<boolean> = Promise.resolve(true);
let unwritten = 0;
let isAbandoned = false;
let failure: unknown;
const waiting = new Set<(wasWritten: boolean) => void>();

/** The bytes that wait for a slow reader. */
export function backlog(): number {
  return unwritten;
}

/**
 * Writes all of it, after what was written before, without stopping the event loop.
 * Resolves to false once the reader has gone or is no longer waited for, which is no error.
 */
export function write(channel: Channel, chunk: string | Uint8Array): Promise<boolean> {
  if (isAbandoned) return Promise.resolve(false);
  const bytes = typeof chunk === "string" ? utf8(chunk) : chunk;
  const { promise, resolve, reject } = Promise.withResolvers<boolean>();
  const start = (): Promise<boolean> =>
    writeNow(channel, bytes).finally(() => {
      unwritten -= bytes.length;
      waiting.delete(resolve);
    });
  const isFirst = waiting.size === 0;
  unwritten += bytes.length;
  waiting.add(resolve);
  (isFirst ? start() : last.then(start)).then(resolve, reject);
  last = promise.catch((error) => {
    failure ??= error;
    return false;
  });
  return promise;
}

async function writeNow(channel: Channel, bytes: Uint8Array): Promise<boolean> {
  for (let written = 0; written < bytes.length && !isAbandoned;) {
    try {
      written += await Deno[channel].write(bytes.subarray(written));
    } catch (error) {
      if (error instanceof Deno.errors.BrokenPipe || error instanceof Deno.errors.ConnectionReset) {
        return false;
      }
      if (!(error instanceof Deno.errors.WouldBlock)) throw error;
      // A parent may hand us a non-blocking pipe.
      await sleep(1);
    }
  }
  return true;
}

/** Waits for all that is written so far. Throws if some of it was lost, as to a full disk. */
export async function flush(): Promise<void> {
  await last;
  const lost = failure;
  failure = undefined;
  if (lost) throw lost;
}

/** After a signal to stop, a reader that has stalled must not keep the process alive. */
export function stopWaitingForReaders(): void {
  let before: unknown;
  setInterval(() => {
    const [oldest] = waiting;
    isAbandoned ||= oldest !== undefined && oldest === before;
    before = oldest;
    if (isAbandoned) waiting.forEach((resolve) => resolve(false));
  }, PATIENCE_AFTER_STOP_MS);
}

function asLines(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

export function print(text: string): void {
  if (text !== "") write("stdout", asLines(text));
}

export function printError(text: string): void {
  if (text !== "") write("stderr", asLines(text));
}
