// Keeps actions and consent questions apart in all of a user's processes, so that no agent clicks its own
// consent. A question holds `asking.lock`; actions share `acting.lock`, and give it up when they see the other
// held. They are system locks, so a killed process leaves none behind.
import { join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { sleep } from "#base/async/waiting.ts";

/** How often another process's question or revocation is looked for. */
export const WATCH_MS = 25;

/** The path of one of the files through which processes agree on consent. */
export function sharedFile(stateDir: string, name: string): string {
  const folder = join(stateDir, "desktop");
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return join(folder, name);
}

function openLock(stateDir: string, name: "asking" | "acting"): Deno.FsFile {
  return Deno.openSync(sharedFile(stateDir, `${name}.lock`), { create: true, read: true, write: true });
}

/** Stops every action, waits until each has let go of its keys, and only then asks. Questions take turns. */
export async function whileNothingActs<Value>(
  stateDir: string,
  signal: AbortSignal,
  ask: () => Promise<Value>,
): Promise<Value> {
  using asking = openLock(stateDir, "asking");
  using acting = openLock(stateDir, "acting");
  for (const lock of [asking, acting]) {
    while (!lock.tryLockSync(true)) await sleep(WATCH_MS, signal);
  }
  return await ask();
}

/**
 * Refuses while a question is open, and fires the work's signal when one is about to open. The work is not
 * resumed afterwards, as the question will have moved the focus.
 */
export async function unlessAsking<Value>(
  stateDir: string,
  work: (interrupted: AbortSignal) => Promise<Value>,
): Promise<Value> {
  using asking = openLock(stateDir, "asking");
  using acting = openLock(stateDir, "acting");
  const interruption = new AbortController();
  const interrupt = (): void =>
    interruption.abort(
      new ToolError(
        "conflict",
        "The person is being asked for consent, and nothing may capture or act until they have answered.",
        "Call again after their answer.",
      ),
    );
  const look = (): void => asking.tryLockSync(false) ? asking.unlockSync() : interrupt();
  if (acting.tryLockSync(false)) look();
  else interrupt();
  interruption.signal.throwIfAborted();
  const watch = setInterval(look, WATCH_MS);
  try {
    return await work(interruption.signal);
  } finally {
    clearInterval(watch);
  }
}
