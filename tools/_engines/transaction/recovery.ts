import { join } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { systemCode, toToolError } from "#base/errors.ts";
import { lstat, removeIfThere } from "#base/files/entries.ts";
import { apply, loadRefWriter, stage, tempPath } from "./apply.ts";
import { bytesOf, digestOf, type FileRange, sameDigest } from "./content.ts";
import { heldContent } from "./held_files.ts";
import type { Journal } from "./journal.ts";
import { MAX_EDITED_FILE } from "./limits.ts";
import { noteTakenBack, readChange, type StoredChange, type Summary } from "./record.ts";
import {
  isHeld,
  oldBytesOf,
  onlyChangesCase,
  type Put,
  type Rename,
  type Rewrite,
  sameContent,
  sameState,
  type State,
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
  projectKey?: string,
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
  else journal.file(record, summary, projectKey);
  return problems;
}

/** The bytes that a step destroyed, or undefined if the copy is damaged or gone. */
export async function oldContentOf(
  { summary, steps, stored }: StoredChange,
  index: number,
  journal: Journal,
): Promise<FileRange | undefined> {
  const wanted = oldBytesOf(steps[index]);
  if (!wanted) return undefined;
  if (isHeld(steps[index])) {
    return await heldContent(join(journal.linksFolder(summary.id), String(index)), wanted);
  }
  return sameDigest(await digestOf(stored[index][0]), wanted) ? stored[index][0] : undefined;
}

/**
 * Brings a change that failed or was killed to all-before, or to all-after if its last step was done.
 * It can itself be killed and run again. Only the record's writer, or who has taken over from it, may call it.
 * After a power cut the record may show less progress than was made, so the later steps are then judged by their
 * files. Returns what a person should know.
 */
export async function recover(
  journal: Journal,
  record: string,
  { mayHaveLostPower }: { mayHaveLostPower: boolean },
): Promise<string[]> {
  const change = readChange(record);
  if (!change) {
    removeIfThere(record);
    return [];
  }
  const { summary, steps, begun, isTakenBack, discards } = change;
  if (begun > steps.length) return completeChange(journal, record, summary, discards);

  const mayHaveRun = mayHaveLostPower && begun > 0 ? firstUnmoved(steps, begun) : begun;
  const pacer = new Pacer();
  const leftAlone: string[] = [];
  for (let index = steps.length - 1; index >= 0; index--) {
    if (pacer.isOver) await pacer.pass();
    const step = steps[index];
    const temp = tempPath(step, summary.id, index);
    if (hasEntry(temp)) removeIfThere(temp);
    if (isTakenBack[index] || begun <= 0) continue;
    const rollback = { change, index, journal, temp, mayHaveLostPower };
    const isBack = index >= mayHaveRun || await takeBack(step, rollback).catch((error) => {
      if (hasEntry(temp)) removeIfThere(temp);
      if (VOLUME_FAILURES.includes(systemCode(error)!)) throw error;
      return false;
    });
    if (!isBack && index < begun) leftAlone.push(step.path);
    // The last step begun may never have run. A rename whose source is there is safest taken as such.
    const mayNotHaveRun = step.op === "rename" && index === begun - 1 && hasEntry(step.from);
    if (isBack || mayNotHaveRun || index >= begun) noteTakenBack(record, change, index);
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

/** The first step from `start` on that is a rename whose entry is still at its source. No later step has run. */
function firstUnmoved(steps: Step[], start: number): number {
  const index = steps.findIndex((step, at) =>
    at >= start - 1 && step.op === "rename" && !onlyChangesCase(step) && hasEntry(step.from) &&
    (step.ino ?? lstat(step.from)!.ino) === lstat(step.from)!.ino
  );
  return index < 0 ? steps.length : Math.max(index, start);
}

/** A path that cannot even be looked at, such as one that is too long, holds no temp file of ours. */
function hasEntry(path: string): boolean {
  try {
    return lstat(path) !== undefined;
  } catch {
    return false;
  }
}

interface Rollback {
  change: StoredChange;
  index: number;
  journal: Journal;
  temp: string;
  mayHaveLostPower: boolean;
}

/** False when someone else has changed the entry, which then stays as it is. */
async function takeBack(step: Step, rollback: Rollback): Promise<boolean> {
  if (step.op === "refs") return await (await loadRefWriter()).rollRefsBack(step.path, step);
  if (step.op === "put") return await takeBackPut(step, rollback);
  return step.op === "rewrite" ? await takeBackRewrite(step, rollback) : takeBackRename(step);
}

/** Whether a file is what a power cut leaves of new bytes: some of them, and zeros or nothing for the rest. */
async function isTorn(path: string, now: State, { after }: Put, fresh: FileRange): Promise<boolean> {
  if (now.kind !== "file" || after.kind !== "file" || now.size > Math.min(after.size, MAX_EDITED_FILE)) {
    return false;
  }
  const [found, meant] = await Promise.all([{ file: path, offset: 0, size: now.size }, fresh].map(bytesOf));
  return found.every((byte, at) => byte === 0 || byte === meant[at]);
}

async function takeBackPut(step: Put, rollback: Rollback): Promise<boolean> {
  const { change, index, journal, temp, mayHaveLostPower } = rollback;
  const now = await stateOf(step.path);
  if (sameState(now, step.before)) return true;
  const isOurs = sameContent(now, step.after) || sameContent(now, step.before) ||
    (mayHaveLostPower && await isTorn(step.path, now, step, change.stored[index][1]));
  const content = isOurs ? await oldContentOf(change, index, journal) : undefined;
  if (!isOurs || (!content && oldBytesOf({ ...step, after: now }))) return false;
  const linkTo = content?.isWholeFile ? content.file as string : undefined;
  const back = { step: { ...step, before: now, after: step.before }, content, linkTo };
  // The record is about to go, so what it restores must be on the disk first.
  await stage(back, temp, true);
  await apply(back, temp);
  return true;
}

function takeBackRename(step: Rename): boolean {
  if (lstat(step.from) && !onlyChangesCase(step)) return !lstat(step.path);
  Deno.renameSync(step.path, step.from);
  return true;
}

async function takeBackRewrite(step: Rewrite, { change, index, journal }: Rollback): Promise<boolean> {
  const [before, after] = [await oldContentOf(change, index, journal), change.stored[index][1]];
  const size = Deno.statSync(step.path).size - step.offset;
  if (!before || size < 0 || size > Math.max(before.size, after.size)) return false;
  const [now, old, fresh] = await Promise.all(
    [{ file: step.path, offset: step.offset, size }, before, after].map(bytesOf),
  );
  // A write that stopped part-way, in either direction, leaves old bytes, new ones or zeros in their places.
  if (
    size < Math.min(old.length, fresh.length) ||
    !now.every((byte, at) => byte === old[at] || byte === fresh[at] || byte === 0)
  ) return false;
  if (size === old.length && now.every((byte, at) => byte === old[at])) return true;
  await apply({ step: { ...step, before: await digestOf(now), after: step.before }, content: old }, "", true);
  return true;
}
