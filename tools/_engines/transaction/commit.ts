import { advice } from "#base/advice.ts";
import { join } from "node:path";
import { flushFolder } from "#base/files/flush.ts";
import { isMissing, ToolError, toToolError } from "#base/errors.ts";
import type { Context } from "../../tool.ts";
import { Pacer } from "#base/async/waiting.ts";
import { lstat } from "#base/files/entries.ts";
import { apply, stage, tempPath } from "./apply.ts";
import { digestOf, type FileRange, forEachChunk, sameDigest, sizeOf } from "./content.ts";
import type { Journal } from "./journal.ts";
import { type Claim, claim } from "./claim.ts";
import { holdByLinkOrCopy, tryToLink } from "./held_files.ts";
import { originOf } from "./origin.ts";
import { projectOf } from "./project.ts";
import { inodeOf } from "./hard_links.ts";
import { chooseHowToWrite } from "./in_place.ts";
import { canRunInParallel, MIN_STEPS_FOR_THREADS, ParallelRenames } from "./parallel_renames.ts";
import type { Plan } from "./plan.ts";
import { PATHS_IN_SUMMARY, type RecordWriter } from "./record.ts";
import { completeChange, recover } from "./recovery.ts";
import { isHeld, newBytesOf, oldBytesOf, type PlannedStep, type Step } from "./steps.ts";
import { mayRewriteInstead } from "./windows_files.ts";
import { listPaths } from "../text/mod.ts";

/** New contents up to this size are kept too, for showing the change and for merging its undo later. */
const MAX_KEPT_NEW_BYTES = 2 * 1024 * 1024;

/** The plan no longer fits the disk. */
export class StalePlan extends ToolError {
  constructor(path: string) {
    super("conflict", `${path} was changed by someone else meanwhile.`, "Try again.");
  }
}

function isWorthNaming(step: Step): boolean {
  return step.op === "put" ? !step.incidental && !step.stays : step.op !== "refs";
}

/** The paths that the steps change, without the folders made along the way. */
export function changedPaths(steps: Step[], discards: string[] = []): string[] {
  const paths = steps.flatMap((step) =>
    step.op === "rename" ? [step.from, step.path] : isWorthNaming(step) ? step.path : []
  );
  return [...new Set(paths).difference(new Set(discards))];
}

/** Carries a plan out, all of it or none, and returns the change's id. A cancel does not interrupt it. */
export async function commit(plan: Plan, journal: Journal, ctx: Context): Promise<string> {
  const { planned, unlinked } = await chooseHowToWrite(plan.steps, journal.linksFolder(), ctx);
  for (const { step, content } of plan.permanent ? [] : planned) {
    // A copy keeps nothing: its source is there to be read.
    if (step.op !== "put" || !content || ("file" in content && typeof content.file === "string")) continue;
    step.keepsNew = sizeOf(content) <= MAX_KEPT_NEW_BYTES || undefined;
  }
  const steps = planned.map(({ step }) => step);
  const { project = projectOf(ctx.settings, { register: true }), ...undo } = plan.undo ?? {};
  const paths = plan.undo?.paths ?? changedPaths(steps, plan.discards);
  const inodes = planned.flatMap(({ seen }) => seen?.isFile && (seen.nlink ?? 1) > 1 ? inodeOf(seen) : []);
  const claimed = claim(journal, {
    tool: ctx.toolName,
    workspace: ctx.settings.workspace,
    project: project.folder,
    ...originOf(ctx),
    ...undo,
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
    completeChange(journal, file, summary, plan.discards, project.key).forEach(ctx.warn);
    if (writer.isPruningDue(record.size + heldBytesOf(steps))) journal.prune();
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
  const links = journal.linksFolder(id);
  for (const [index, each] of planned.entries()) {
    if (pacer.isOver) await pacer.pass();
    if (!await storeBytes(each, record, join(links, String(index)))) {
      throw new StalePlan(ctx.view.path(each.step.path));
    }
  }
  // From here on a power cut can damage files, so all that takes the change back goes to the disk first.
  record.advance();
  if (planned.some(({ step }) => isHeld(step))) [links, journal.linksFolder()].forEach(flushFolder);
  record.flush();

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
    keepHardLink(each.step, links, index);
    if (index > 0) record.advance();
    if (isParallel) renames.start(temp, each.step.path);
    else await apply(each, temp);
    if (planned.length > 1) ctx.progress(index + 1, planned.length, "writing");
  }
  await renames.untilDone();
  record.advance();
}

/** Copies a step's bytes into the record. False if the file is no longer what the plan read. */
async function storeBytes(
  { step, content, old }: PlannedStep,
  record: RecordWriter,
  held: string,
): Promise<boolean> {
  const before = oldBytesOf(step);
  const add = (piece: Uint8Array): void => record.add(piece);
  if (isHeld(step)) await holdByLinkOrCopy(old ? (old as FileRange).file as string : step.path, held);
  else if (before) {
    const onDisk = old ??
      { file: step.path, offset: step.op === "rewrite" ? step.offset : 0, size: before.size };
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
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // On another file system there can be no link; undo then restores a copy.
  tryToLink(step.path, join(folder, String(index)));
}

function heldBytesOf(steps: Step[]): number {
  return steps.reduce((sum, step) => sum + (isHeld(step) ? oldBytesOf(step)?.size ?? 0 : 0), 0);
}

async function afterRollingBack(error: unknown, journal: Journal, { file, writer }: Claim): Promise<unknown> {
  const { code, message, next } = toToolError(error);
  const problems = await recover(journal, file, { mayHaveLostPower: false }).catch(() => {
    writer.retire();
    return ["The next write finishes rolling back."];
  });
  if (problems.length > 0) return new ToolError(code, message, problems.join(" "));
  if (error instanceof StalePlan) return error;
  if (mayRewriteInstead(error)) return Object.assign(new StalePlan(""), { message, next });
  return Object.assign(new ToolError(code, message, advice`Nothing was changed. ${next}`), { cause: error });
}
