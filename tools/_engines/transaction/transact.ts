import { finishBeforeExit } from "#base/async/lifetime.ts";
import { once } from "#base/async/once.ts";
import { Queue } from "#base/async/queue.ts";
import type { Context } from "../../tool.ts";
import { type PlannedWrite, prepareSyntaxCheck } from "../syntax/mod.ts";
import { awaitEnd, claim, claimedBy, Overlap, withdraw } from "./claim.ts";
import { commit, StalePlan } from "./commit.ts";
import { bytesOf, type Content } from "./content.ts";
import { announceEdit, type EditedFile, hasEditListeners } from "./listeners.ts";
import { Journal } from "./journal.ts";
import { recoverIfOrphan, recoverInterrupted } from "./orphans.ts";
import { Plan } from "./plan.ts";
import { hasSeen, noteOwnChanges } from "./seen_files.ts";
import { Spool } from "./spool.ts";

/** Our own processes cannot cause a second stale plan, so this counts the edits of other programs. */
const MAX_STALE_PLANS = 5;
/** Of a larger change, listeners get the paths without the bytes. */
const MAX_ANNOUNCED_BYTES = 16 * 1024 * 1024;

const movedLines = once(() => import("./moved_lines.ts"));

/** The writes of one process take effect in the order of their arrival. None waits here for another process. */
const writes = new Queue();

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
  let checkResult: (() => Promise<void>) | undefined;

  async function attempt(commitPlan: (plan: Plan) => Promise<string>): Promise<Transacted<Value>> {
    const spool = new Spool(journal.folder);
    const plan = new Plan(ctx.paths, permanent || dryRun === true, spool);
    try {
      const value = await describe(plan);
      if (dryRun) ctx.noteForAudit({ detail: "dry run" });
      if (dryRun || (plan.steps.length === 0 && !plan.undo?.takesBack?.length)) {
        return { value, change_id: null };
      }
      signal.throwIfAborted();
      const syntaxCheck = await prepareSyntaxCheck(newTextsOf(plan), ctx);
      const edited = hasEditListeners() && await editedFilesOf(plan);
      const ofSeenFiles = plan.steps.filter(({ step }) => step.op === "put" && hasSeen(step.path));
      const firstMoved = ofSeenFiles.length > 0
        ? await (await movedLines()).firstMovedLines(ofSeenFiles)
        : undefined;
      const id = await finishBeforeExit(commitPlan(plan));
      checkResult = async () => {
        await syntaxCheck?.();
        if (edited) await announceEdit(edited, ctx);
      };
      noteOwnChanges(plan.steps, firstMoved);
      return { value, change_id: permanent ? null : id };
    } catch (error) {
      touched = claimedBy({ steps: plan.steps.map(({ step }) => step), discards: [] });
      throw error;
    } finally {
      spool.close();
    }
  }

  /** After a clash, the paths are reserved before they are read, so that a slow plan cannot lose again and again. */
  async function attemptInQueue(): Promise<Transacted<Value>> {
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
    return await attempt((plan) => writes.run(signal, () => commit(plan, journal, ctx)));
  }

  for (let stalePlans = 0;;) {
    try {
      const plansInQueue = !dryRun && (!plansSlowly || touched);
      const result = await (plansInQueue ? writes.run(signal, attemptInQueue) : attemptBesideOthers());
      // Parsing takes longer than most writes, which should not queue behind it.
      await checkResult?.();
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

/** Call it before the commit, while the old bytes are still on disk. */
async function editedFilesOf({ steps }: Plan): Promise<EditedFile[]> {
  const files: EditedFile[] = [];
  let room = MAX_ANNOUNCED_BYTES;
  for (const { step, content, old } of steps) {
    if (step.op === "rename") files.push({ path: step.from }, { path: step.path });
    if (step.op === "rewrite") files.push({ path: step.path });
    if (step.op !== "put" || (step.before.kind !== "file" && step.after.kind !== "file")) continue;
    const { path, before, after } = step;
    const [oldSize, newSize] = [before, after].map((state) => state.kind === "file" ? state.size : 0);
    const fits = (room -= oldSize + newSize) >= 0;
    const read = (source: Content): Promise<Uint8Array | undefined> => bytesOf(source).catch(() => undefined);
    files.push({
      path,
      before: fits && before.kind === "file"
        ? await read(old ?? { file: path, offset: 0, size: oldSize })
        : undefined,
      after: fits && content ? await read(content) : undefined,
    });
  }
  return files;
}
