import type { Context } from "../../tool.ts";
import { lstat } from "../../../policy/_base/entries.ts";
import { commit, StalePlan } from "./commit.ts";
import { Journal } from "./journal.ts";
import { type HeldLock, withWriteLock } from "./lock.ts";
import { Plan } from "./plan.ts";
import { recover } from "./recovery.ts";
import { Spool } from "./spool.ts";

const MAX_ATTEMPTS = 5;

export interface TransactOptions {
  /** Leave no record for undo, and so have no size limit. */
  permanent?: boolean;
  /** Work it out and stop there. */
  dryRun?: boolean;
  /** Planning may take long, so other writes go on meanwhile. It is done again if they get in its way. */
  plansSlowly?: boolean;
}

export interface Transacted<Value> {
  value: Value;
  /** Null when there is nothing to undo: no change, a dry run or a permanent one. */
  change_id: string | null;
}

/**
 * The one way to change files. `describe` works the whole change out on a plan, which is then committed
 * all or nothing and recorded for undo. It may be called again, so it must do nothing else.
 */
export async function transact<Value>(
  ctx: Context,
  { permanent = false, dryRun, plansSlowly }: TransactOptions,
  describe: (plan: Plan) => Value | Promise<Value>,
): Promise<Transacted<Value>> {
  const journal = new Journal(ctx.settings.stateDir);
  const locked = <Result>(work: (lock: HeldLock) => Promise<Result>): Promise<Result> =>
    withWriteLock(journal, ctx.signal, async (lock) => {
      (await recover(journal)).forEach(ctx.warn);
      return work(lock);
    });

  async function attempt(held?: HeldLock): Promise<Transacted<Value>> {
    const spool = new Spool(journal.folder);
    try {
      const plan = new Plan(ctx.paths, permanent || dryRun === true, spool);
      const value = await describe(plan);
      if (dryRun) ctx.noteForAudit({ detail: "dry run" });
      if (dryRun || (plan.steps.length === 0 && !plan.undoes)) return { value, change_id: null };
      ctx.signal.throwIfAborted();
      const id = await (held ? commit(plan, journal, held, ctx) : locked((lock) =>
        commit(plan, journal, lock, ctx)
      ));
      return { value, change_id: permanent ? null : id };
    } finally {
      spool.close();
    }
  }

  for (let attempts = 1;; attempts++) {
    try {
      if (!dryRun && !(plansSlowly && attempts === 1)) return await locked(attempt);
      (await recoverInterrupted(ctx.settings.stateDir, ctx.signal)).forEach(ctx.warn);
      return await attempt();
    } catch (error) {
      if (!(error instanceof StalePlan) || attempts === MAX_ATTEMPTS) throw error;
    }
  }
}

/** Finishes or rolls back a change whose process died. Returns what a person should know. */
export async function recoverInterrupted(stateDir: string, signal?: AbortSignal): Promise<string[]> {
  const journal = new Journal(stateDir);
  return lstat(journal.pending) ? await withWriteLock(journal, signal, () => recover(journal)) : [];
}
