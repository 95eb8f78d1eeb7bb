import { Queue } from "#base/async/queue.ts";
import type { Context } from "../../tool.ts";
import { type PlannedWrite, prepareSyntaxCheck } from "../syntax/check/prepare.ts";
import { listPaths, withUndoAdvice } from "../text/change_text.ts";
import { awaitEnd, claim, claimedBy, Overlap, withdraw } from "./claim.ts";
import { commit, StalePlan } from "./commit.ts";
import { Journal } from "./journal.ts";
import { recoverIfOrphan, recoverInterrupted } from "./orphans.ts";
import { Plan } from "./plan.ts";
import { advanceMarks } from "./read_marks.ts";
import { Spool } from "./spool.ts";

/** Our own processes cannot cause a second stale plan, so this counts the edits of other programs. */
const MAX_STALE_PLANS = 5;

/** The writes of one process take effect in the order of their arrival. None waits here for another process. */
const turns = new Queue();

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
  const { settings, signal } = ctx;
  const journal = new Journal(settings.stateDir);
  const arrivedAt = performance.now();
  let touched: string[] | undefined;
  let warnOfNewSyntaxErrors: (() => Promise<void>) | undefined;

  async function attempt(commitPlan: (plan: Plan) => Promise<string>): Promise<Transacted<Value>> {
    const spool = new Spool(journal.folder);
    const plan = new Plan(ctx.paths, permanent || dryRun === true, spool);
    try {
      const value = await describe(plan);
      if (dryRun) ctx.noteForAudit({ detail: "dry run" });
      if (dryRun || (plan.steps.length === 0 && !plan.undoes)) return { value, change_id: null };
      signal.throwIfAborted();
      const syntaxCheck = await prepareSyntaxCheck(newTextsOf(plan), ctx);
      const id = await commitPlan(plan);
      warnOfNewSyntaxErrors = syntaxCheck;
      const change_id = permanent ? null : id;
      const overtaken = advanceMarks(plan.steps);
      if (overtaken.length > 0 && !plan.isUndo) {
        const names = listPaths(overtaken, overtaken.length, ctx.view);
        ctx.warn(
          withUndoAdvice(`${names} had changed since it was read, so check the result.`, change_id, ctx.view),
        );
      }
      return { value, change_id };
    } catch (error) {
      touched = claimedBy({ steps: plan.steps.map(({ step }) => step), discards: [] });
      throw error;
    } finally {
      spool.close();
    }
  }

  /** After a clash, the paths are reserved before they are read, so that a slow plan cannot lose again and again. */
  async function attemptInTurn(): Promise<Transacted<Value>> {
    (await recoverInterrupted(settings)).forEach(ctx.warn);
    const about = {
      tool: ctx.toolName,
      workspace: settings.workspace,
      permanent: true,
      paths: [],
      path_count: 0,
    };
    const reservation = touched && claim(journal, about, { steps: [], discards: [], reserved: touched });
    try {
      return await attempt((plan) => commit(plan, journal, ctx));
    } finally {
      if (reservation) withdraw(reservation);
    }
  }

  async function attemptBesideOthers(): Promise<Transacted<Value>> {
    (await recoverInterrupted(settings)).forEach(ctx.warn);
    return await attempt((plan) => turns.run(signal, () => commit(plan, journal, ctx)));
  }

  for (let stalePlans = 0;;) {
    try {
      const plansInTurn = !dryRun && (!plansSlowly || touched);
      const result = await (plansInTurn ? turns.run(signal, attemptInTurn) : attemptBesideOthers());
      // Parsing takes longer than most writes, which should not queue behind it.
      await warnOfNewSyntaxErrors?.();
      return result;
    } catch (error) {
      if (error instanceof Overlap) {
        (await recoverIfOrphan(journal, error.file)).forEach(ctx.warn);
        await awaitEnd(error, journal, arrivedAt, signal);
      } else if (!(error instanceof StalePlan) || ++stalePlans === MAX_STALE_PLANS) throw error;
    }
  }
}

/** What the plan's edits write. An undo only puts back what was there, and a copy's content is not in memory. */
function newTextsOf({ steps, isUndo }: Plan): PlannedWrite[] {
  return (isUndo ? [] : steps).flatMap(({ step, content }) =>
    content instanceof Uint8Array
      ? { path: step.path, content, offset: step.op === "rewrite" ? step.offset : 0 }
      : []
  );
}
