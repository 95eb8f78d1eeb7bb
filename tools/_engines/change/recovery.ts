import { toToolError } from "../../../policy/_base/errors.ts";
import { Turn } from "../../../policy/_base/waiting.ts";
import { lstat } from "../../../policy/_base/entries.ts";
import { apply, removeIfThere, stage, tempPath } from "./apply.ts";
import { bytesOf, digestOf, type FileRange } from "./content.ts";
import type { Journal } from "./journal.ts";
import { readChange, type Summary } from "./record.ts";
import {
  inverseOf,
  onlyChangesCase,
  type Put,
  type Rename,
  type Rewrite,
  sameContent,
  sameMode,
  stateOf,
  type Step,
} from "./steps.ts";

/** Tidies up after a change that is whole. Returns what could not be removed. */
export function completeChange(journal: Journal, summary: Summary, discards: string[]): string[] {
  const problems = discards.flatMap((path) => {
    try {
      removeIfThere(path, true);
      return [];
    } catch (error) {
      return `Part of what was deleted is left in ${path}: ${toToolError(error).message}`;
    }
  });
  if (summary.permanent) journal.dropPending(summary.id);
  else journal.file(summary);
  return problems;
}

/**
 * Brings a change that failed or was killed to all-before, or to all-after if its last step was done.
 * It can itself be killed and run again. Call it under the write lock. Returns what a person should know.
 */
export async function recover(journal: Journal): Promise<string[]> {
  if (!lstat(journal.pending)) return [];
  const change = readChange(journal.pending);
  if (!change) {
    removeIfThere(journal.pending);
    return [];
  }
  const { summary, steps, stored, marksStart, begun, discards } = change;
  if (begun > steps.length) return completeChange(journal, summary, discards);

  const turn = new Turn();
  const leftAlone: string[] = [];
  for (let index = steps.length - 1; index >= 0; index--) {
    if (turn.isOver) await turn.pass();
    const temp = tempPath(steps[index], summary.id, index);
    if (hasEntry(temp)) removeIfThere(temp);
    if (index >= begun) continue;
    const isBack = await takeBack(steps[index], stored[index], temp).catch(
      () => {
        removeIfThere(temp);
        return false;
      },
    );
    if (!isBack) leftAlone.push(steps[index].path);
    // The record counts down, so that a second recovery does not judge a step by a tree that has moved on.
    else if (leftAlone.length === 0) Deno.truncateSync(journal.pending, marksStart + index);
  }
  if (leftAlone.length === 0) {
    journal.dropPending(summary.id);
    return [];
  }
  journal.file(summary);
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
function takeBack(step: Step, stored: [FileRange, FileRange], temp: string): Promise<boolean> {
  if (step.op === "put") return takeBackPut(step, stored[0], temp);
  return step.op === "rewrite" ? takeBackRewrite(step, stored) : Promise.resolve(takeBackRename(step));
}

async function takeBackPut(step: Put, content: FileRange, temp: string): Promise<boolean> {
  const now = await stateOf(step.path);
  if (sameContent(now, step.before) && sameMode(now, step.before)) return true;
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
