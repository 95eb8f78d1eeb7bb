// Renaming over a file waits for the disk, and is most of what a change to many files costs.
import { IS_WINDOWS } from "#base/system/platform.ts";
import { sameContent, type Step } from "./steps.ts";

/** For fewer steps, handing them to other threads costs more than it saves. */
export const MIN_STEPS_FOR_THREADS = 4;
const MAX_RUNNING = 32;

/**
 * Whether the step only gives a file new content. No other step depends on it, and recovery tells from the file
 * itself whether it has run. On Windows a rename may need several tries, which `apply` makes.
 */
export function canRunInParallel(step: Step): boolean {
  return !IS_WINDOWS && step.op === "put" && step.before.kind === "file" && step.after.kind === "file" &&
    !sameContent(step.before, step.after);
}

export class ParallelRenames {
  readonly #running: Promise<void>[] = [];

  start(from: string, to: string): void {
    const renamed = Deno.rename(from, to);
    // Its failure is thrown when its turn comes to be awaited.
    renamed.catch(() => {});
    this.#running.push(renamed);
  }

  async untilRoom(): Promise<void> {
    if (this.#running.length === MAX_RUNNING) await this.#running.shift();
  }

  async untilDone(): Promise<void> {
    while (this.#running.length > 0) await this.#running.shift();
  }

  /** After a failure, no rename may still be running when the rollback begins. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.#running);
  }
}
