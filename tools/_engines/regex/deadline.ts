import { Script } from "node:vm";
import { systemCode } from "#base/errors.ts";
import type { Splice } from "../text/mod.ts";
import { type MatchJob, runJob } from "./matching.ts";

/** Why a job gave no matches. */
export type Failure = "timeout" | "stack overflow";

/** A job that ends this near to its timeout is treated as if the timeout were already on its way. */
const MARGIN_MS = 20;

const slot = globalThis as { codextoolsRegexJob?: () => void };
const script = new Script("codextoolsRegexJob()");

/** Only a script's timeout interrupts a regex: Deno's `Worker.terminate` leaves it running. */
export function runJobWithin(job: MatchJob, ms: number): Splice[][] | Failure {
  const lastSafeEnd = performance.now() + ms - MARGIN_MS;
  let outcome: Splice[][] | Failure = "timeout";
  slot.codextoolsRegexJob = () => {
    try {
      outcome = runJob(job);
    } catch (error) {
      if (!(error instanceof RangeError && /stack/.test(error.message))) throw error;
      outcome = "stack overflow";
    } finally {
      // V8 does not notice a timeout inside every regex. One that it noticed only after the script had ended
      // would end the whole thread, so the script waits for it.
      while (performance.now() > lastSafeEnd);
    }
  };
  try {
    script.runInThisContext({ timeout: ms });
  } catch (error) {
    if (systemCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
  } finally {
    slot.codextoolsRegexJob = undefined;
  }
  return outcome;
}
