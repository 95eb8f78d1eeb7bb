import { advice } from "#base/advice.ts";
import { join } from "node:path";
import { isMissing, ToolError, toToolError } from "#base/errors.ts";
import type { Context } from "../../tool.ts";
import { Pacer } from "#base/async/waiting.ts";
import { lstat } from "#base/files/entries.ts";
import { apply, stage, tempPath } from "./apply.ts";
import { digestOf, forEachChunk, sameDigest } from "./content.ts";
import type { Journal } from "./journal.ts";
import { type Claim, claim } from "./claim.ts";
import { inodeOf } from "./hard_links.ts";
import { chooseHowToWrite } from "./in_place.ts";
import { canRunInParallel, MIN_STEPS_FOR_THREADS, ParallelRenames } from "./parallel_renames.ts";
import type { Plan } from "./plan.ts";
import { PATHS_IN_SUMMARY, type RecordWriter } from "./record.ts";
import { completeChange, recover } from "./recovery.ts";
import { newBytesOf, oldBytesOf, type PlannedStep, type Step } from "./steps.ts";
import { mayRewriteInstead } from "./windows_files.ts";
import { listPaths } from "../text/change_text.ts";

/** New contents up to this size are kept too, for showing the change later. They fit the record's one write. */
const MAX_KEPT_NEW_BYTES = 128 * 1024;

/** The plan no longer fits the disk. */
export class StalePlan extends ToolError {
  constructor(path: string) {
    super("conflict", `${path} was changed by someone else meanwhile.`, "Try again.");
  }
}

/** The paths that the steps change, without the folders made along the way. */
export function changedPaths(steps: Step[], discards: string[] = []): string[] {
  const paths = steps.flatMap((step) =>
    step.op === "rename" ? [step.from, step.path] : step.op === "put" && step.incidental ? [] : step.path
  );
  return [...new Set(paths).difference(new Set(discards))];
}

/** Carries a plan out, all of it or none, and returns the change's id. A cancel does not interrupt it. */
export async function commit(plan: Plan, journal: Journal, ctx: Context): Promise<string> {
  const { planned, unlinked } = await chooseHowToWrite(plan.steps, journal.linksFolder(), ctx);
  for (const { step, content } of plan.permanent ? [] : planned) {
    if (step.op !== "put" || !(content instanceof Uint8Array)) continue;
    step.keepsNew = content.length <= MAX_KEPT_NEW_BYTES || undefined;
  }
  const steps = planned.map(({ step }) => step);
  const paths = changedPaths(steps, plan.discards);
  const inodes = planned.flatMap(({ seen }) => seen?.isFile && (seen.nlink ?? 1) > 1 ? inodeOf(seen) : []);
  const claimed = claim(journal, {
    tool: ctx.toolName,
    workspace: plan.undoes?.workspace ?? ctx.settings.workspace,
    byServer: ctx.settings.entrance === "mcp" || undefined,
    undoes: plan.undoes?.id,
    part: plan.undoes?.part,
    returnsTo: plan.returnsTo,
    permanent: plan.permanent || undefined,
    paths: paths.slice(0, PATHS_IN_SUMMARY),
    path_count: paths.length,
  }, { steps, discards: plan.discards, reserved: inodes.length > 0 ? inodes : undefined });
  const { summary, record, file, writer } = claimed;
  try {
    await takeSteps(planned, record, summary.id, journal, ctx);
  } catch (error) {
    record.close();
    throw await afterRollingBack(error, journal, claimed);
  }
  record.close();
  ctx.noteForAudit({ targets: paths, changeId: plan.permanent ? undefined : summary.id });
  if (unlinked.length > 0) {
    ctx.warn(
      `${
        listPaths(unlinked, unlinked.length, ctx.view)
      } had a hard link with a name that is denied, protected or ` +
        "outside the workspace. The link is broken, and that name keeps the old content.",
    );
  }
  try {
    completeChange(journal, file, summary, plan.discards).forEach(ctx.warn);
    if (writer.isPruningDue(record.size)) journal.prune();
  } catch (error) {
    writer.retire();
    ctx.warn(`The change is made, but the journal could not be tidied: ${toToolError(error).message}`);
  }
  return summary.id;
}

async function takeSteps(
  planned: PlannedStep[],
  record: RecordWriter,
  id: string,
  journal: Journal,
  ctx: Context,
): Promise<void> {
  const pacer = new Pacer();
  const requireAsSeen = ({ step, seen }: PlannedStep): void => {
    if (seen !== undefined && !isAsSeen(lstat(step.path), seen)) {
      throw new StalePlan(ctx.view.path(step.path));
    }
  };
  for (const each of planned) {
    if (pacer.isOver) await pacer.pass();
    if (!await storeBytes(each, record)) throw new StalePlan(ctx.view.path(each.step.path));
  }

  // Replacements are all written before the first takes effect: a full disk then leaves nothing to restore.
  const isReplacement = ({ step, seen }: PlannedStep): boolean => step.op === "put" && !!seen;
  for (const [index, each] of planned.entries()) {
    if (pacer.isOver) await pacer.pass();
    if (isReplacement(each)) await stage(each, tempPath(each.step, id, index));
  }
  await using renames = new ParallelRenames();
  for (const [index, each] of planned.entries()) {
    if (pacer.isOver) await pacer.pass();
    const temp = tempPath(each.step, id, index);
    const isParallel = planned.length >= MIN_STEPS_FOR_THREADS && isReplacement(each) &&
      canRunInParallel(each.step);
    await (isParallel ? renames.untilRoom() : renames.untilDone());
    if (!isReplacement(each)) await stage(each, temp);
    requireAsSeen(each);
    keepHardLink(each.step, journal.linksFolder(id), index);
    record.mark();
    if (isParallel) renames.start(temp, each.step.path);
    else await apply(each, temp);
    if (planned.length > 1) ctx.progress(index + 1, planned.length, "writing");
  }
  await renames.untilDone();
  record.mark();
}

/** Copies a step's bytes into the record. False if the file is no longer what the plan read. */
async function storeBytes({ step, content }: PlannedStep, record: RecordWriter): Promise<boolean> {
  const before = oldBytesOf(step);
  const add = (piece: Uint8Array): void => record.add(piece);
  if (before) {
    const onDisk = { file: step.path, offset: step.op === "rewrite" ? step.offset : 0, size: before.size };
    const found = await digestOf(onDisk, add).catch((error) =>
      isMissing(error) ? undefined : Promise.reject(error)
    );
    if (!found || !sameDigest(found, before)) return false;
  }
  if (newBytesOf(step)) await forEachChunk(content!, add);
  return true;
}

function isAsSeen(now: Deno.FileInfo | undefined, seen: Deno.FileInfo | null): boolean {
  if (!now || !seen) return !now && !seen;
  // Our own steps change a folder's size and time.
  if (seen.isDirectory) return now.isDirectory;
  return now.ino === seen.ino && now.size === seen.size && now.mode === seen.mode &&
    now.mtime?.getTime() === seen.mtime?.getTime();
}

function keepHardLink(step: Step, folder: string, index: number): void {
  if (
    step.op !== "put" || step.before.kind !== "file" || !step.before.shared || step.after.kind !== "absent"
  ) return;
  try {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    Deno.linkSync(step.path, join(folder, String(index)));
  } catch {
    // On another file system there can be no link; undo then restores a copy.
  }
}

async function afterRollingBack(error: unknown, journal: Journal, { file, writer }: Claim): Promise<unknown> {
  const { code, message, next } = toToolError(error);
  const problems = await recover(journal, file).catch(() => {
    writer.retire();
    return ["The next write finishes rolling back."];
  });
  if (problems.length > 0) return new ToolError(code, message, problems.join(" "));
  if (error instanceof StalePlan) return error;
  if (mayRewriteInstead(error)) return Object.assign(new StalePlan(""), { message, next });
  return Object.assign(new ToolError(code, message, advice`Nothing was changed. ${next}`), { cause: error });
}
