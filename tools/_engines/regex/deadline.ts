import { Script } from "node:vm";
import { systemCode } from "#base/errors.ts";
import type { Splice } from "../text/splice.ts";
import { type MatchJob, runJob } from "./matching.ts";

const slot = globalThis as { codextoolsRegexJob?: () => Splice[][] };
const script = new Script("codextoolsRegexJob()");

/**
 * Undefined if the job takes longer than `ms`. Only a script's timeout interrupts a regex:
 * Deno's `Worker.terminate` leaves it running.
 */
export function runJobWithin(job: MatchJob, ms: number): Splice[][] | undefined {
  slot.codextoolsRegexJob = () => runJob(job);
  try {
    return script.runInThisContext({ timeout: ms });
  } catch (error) {
    if (systemCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
  } finally {
    slot.codextoolsRegexJob = undefined;
  }
}
