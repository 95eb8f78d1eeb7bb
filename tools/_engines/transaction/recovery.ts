import { systemCode, toToolError } from "#base/errors.ts";
import { Pacer } from "#base/async/waiting.ts";
import { lstat } from "#base/files/entries.ts";
import { apply, removeIfThere, stage, tempPath } from "./apply.ts";
import { bytesOf, digestOf, type FileRange } from "./content.ts";
import type { Journal } from "./journal.ts";
import { markTakenBack, readChange, requireIntact, type Summary } from "./record.ts";
import {
  inverseOf,
  oldBytesOf,
  onlyChangesCase,
  type Put,
  type Rename,
  type Rewrite,
  sameContent,
  sameState,
  stateOf,
  type Step,
} from "./steps.ts";

/** Failures of a whole volume. They can be mended, so the record waits for another try. */
const VOLUME_FAILURES = ["EROFS", "ENOSPC", "EIO"];

/** Tidies up after a change that is whole. Returns what could not be removed. */
export function completeChange(
  journal: Journal,
  record: string,
  summary: Summary,
  discards: string[],
): string[] {
  const problems = discards.flatMap((path) => {
    try {
      removeIfThere(path, true);
      return [];
    } catch (error) {
      return `Part of what was deleted is left in ${path}: ${toToolError(error).message}`;
    }
  });
  if (summary.permanent) journal.drop(record, summary.id);
  else journal.file(record, summary);
  return problems;
}

/**
 * Brings a change that failed or was killed to all-before, or to all-after if its last step was done.
 * It can itself be killed and run again. Only the record's writer, or who has taken over from it, may call it.
 * Returns what a person should know.
 */
export async function recover(journal: Journal, record: string): Promise<string[]> {
  const change = readChange(record);
  if (!change) {
    removeIfThere(record);
    return [];
  }
  const { summary, steps, stored, begun, inEffect, discards } = change;
  if (begun > steps.length) return completeChange(journal, record, summary, discards);

  const pacer = new Pacer();
  const leftAlone: string[] = [];
  for (let index = steps.length - 1; index >= 0; index--) {
    if (pacer.isOver) await pacer.pass();
    const step = steps[index];
    const temp = tempPath(step, summary.id, index);
    if (hasEntry(temp)) removeIfThere(temp);
    if (!inEffect[index]) continue;
    const isBack = await takeBack(step, stored[index], temp, summary.id).catch((error) => {
      if (hasEntry(temp)) removeIfThere(temp);
      if (VOLUME_FAILURES.includes(systemCode(error)!)) throw error;
      return false;
    });
    if (!isBack) leftAlone.push(step.path);
    // The last step begun may never have run. A rename whose source is there is safest taken as such.
    const mayNotHaveRun = step.op === "rename" && index === begun - 1 && hasEntry(step.from);
    if (isBack || mayNotHaveRun) markTakenBack(record, change, index);
  }
  if (leftAlone.length === 0) {
    journal.drop(record, summary.id);
    return [];
  }
  journal.file(record, summary);
  return [
    `Change ${summary.id} (${summary.tool}) was interrupted and is rolled back, except for what was changed since or ` +
    `could not be restored: ${leftAlone.slice(0, 5).join(", ")}. A forced undo of it restores those too.`,
  ];
}

/** A path that cannot even be looked at, such as one that is too long, holds no temp file of ours. */
function hasEntry(path: string): boolean {
  try {
    return lstat(path) !== undefined;
  } catch {
    return false;
  }
}

/** False when someone else has changed the entry, which then stays as it is. */
async function takeBack(
  step: Step,
  stored: [FileRange, FileRange],
  temp: string,
  id: string,
): Promise<boolean> {
  const old = oldBytesOf(step);
  if (old) await requireIntact(stored[0], old, id);
  if (step.op === "put") return takeBackPut(step, stored[0], temp);
  return step.op === "rewrite" ? takeBackRewrite(step, stored) : takeBackRename(step);
}

async function takeBackPut(step: Put, content: FileRange, temp: string): Promise<boolean> {
  const now = await stateOf(step.path);
  if (sameState(now, step.before)) return true;
  if (!sameContent(now, step.after) && !sameContent(now, step.before)) return false;
  const back = { step: { ...step, before: now, after: step.before }, content };
  await stage(back, temp);
  await apply(back, temp);
  return true;
}

function takeBackRename(step: Rename): boolean {
  if (lstat(step.from) && !onlyChangesCase(step)) return !lstat(step.path);
  Deno.renameSync(step.path, step.from);
  return true;
}

async function takeBackRewrite(step: Rewrite, [before, after]: [FileRange, FileRange]): Promise<boolean> {
  const size = Deno.statSync(step.path).size - step.offset;
  if (size < 0 || size > Math.max(before.size, after.size)) return false;
  const [now, old, fresh] = await Promise.all(
    [{ file: step.path, offset: step.offset, size }, before, after].map(bytesOf),
  );
  // A write that stopped part-way, in either direction, leaves only old and new bytes in their places.
  if (
    size < Math.min(old.length, fresh.length) ||
    !now.every((byte, at) => byte === old[at] || byte === fresh[at])
  ) return false;
  if (size === old.length && now.every((byte, at) => byte === old[at])) return true;
  await apply({ step: { ...inverseOf(step), before: await digestOf(now) }, content: old }, "");
  return true;
}
