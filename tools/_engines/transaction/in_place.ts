// Decides for each file of a plan whether it is replaced by a new one or rewritten in place.
import { dirname } from "node:path";
import { isReadOnlyFolder, lstat } from "#base/files/entries.ts";
import { USER_ID } from "#base/system/platform.ts";
import type { Context } from "../../tool.ts";
import { bytesOf, digestOf, headHash, isStamp, sameDigest } from "./content.ts";
import { inodeOf, withForeignNames } from "./hard_links.ts";
import { MAX_EDITED_FILE } from "./limits.ts";
import { type FileState, type PlannedStep, stateOf } from "./steps.ts";
import { heldOpen } from "./windows_files.ts";

export interface FinalSteps {
  planned: PlannedStep[];
  /** Files that no longer share their bytes with their other names. */
  unlinked: string[];
}

function writesSharedFile({ step, seen }: PlannedStep): boolean {
  return seen?.isFile === true && (seen.nlink ?? 1) > 1 &&
    (step.op === "rewrite" ||
      (step.op === "put" && step.after.kind === "file" && seen.size <= MAX_EDITED_FILE));
}

/**
 * A file is rewritten in place if replacing it would cut its hard links, take it from its owner, or be refused
 * by its folder or by a program that holds it open.
 * But where writes are confined, a link to a name that they may not reach is cut on purpose.
 */
export async function chooseHowToWrite(
  steps: PlannedStep[],
  keptLinks: string,
  ctx: Context,
): Promise<FinalSteps> {
  const shared = steps.filter(writesSharedFile).map(({ seen }) => seen!);
  const { writable } = ctx.settings;
  const foreign = writable && shared.length > 0
    ? await withForeignNames(shared, writable, keptLinks, ctx.paths)
    : undefined;
  const edited = steps.filter(({ step, seen }) =>
    seen?.isFile && step.op === "put" && step.after.kind === "file"
  );
  const held = await heldOpen(edited.map(({ step }) => step.path), (path) => ctx.view.path(path));
  const final: FinalSteps = { planned: [], unlinked: [] };
  const readOnlyFolders = new Map<string, boolean>();
  for (const planned of steps) {
    const { step } = planned;
    if (foreign && writesSharedFile(planned) && foreign.has(inodeOf(planned.seen!))) {
      final.planned.push(...await asNewFile(planned));
      final.unlinked.push(step.path);
    } else if (
      step.op === "put" && step.before.kind === "file" && step.after.kind === "file" &&
      !sameDigest(step.before, step.after) && !isStamp(step.before) && !isStamp(step.after) &&
      (step.before.shared || held.has(step.path) || hasOtherOwner(step.before) ||
        isInReadOnlyFolder(step.path, readOnlyFolders))
    ) final.planned.push(...await asRewrite(planned, step.before, step.after));
    else final.planned.push(planned);
  }
  return final;
}

function hasOtherOwner({ owner }: FileState): boolean {
  return USER_ID !== 0 && (owner?.[0] ?? USER_ID) !== USER_ID;
}

function isInReadOnlyFolder(real: string, known: Map<string, boolean>): boolean {
  const path = dirname(real);
  if (!known.has(path)) {
    const folder = lstat(path);
    known.set(path, folder !== undefined && isReadOnlyFolder(folder));
  }
  return known.get(path)!;
}

async function asRewrite(planned: PlannedStep, before: FileState, after: FileState): Promise<PlannedStep[]> {
  const { path } = planned.step;
  const head = await headHash(path, 0);
  const rewrite: PlannedStep = { ...planned, step: { op: "rewrite", path, offset: 0, head, before, after } };
  if (before.mode === after.mode) return [rewrite];
  return [rewrite, { step: { op: "put", path, before: { ...after, mode: before.mode }, after } }];
}

async function asNewFile({ step, seen, content }: PlannedStep): Promise<PlannedStep[]> {
  const { path } = step;
  const before = await stateOf(path, seen!) as FileState;
  const keptSize = step.op === "rewrite" ? step.offset : content ? 0 : before.size;
  const [kept, added] = [
    await bytesOf({ file: path, offset: 0, size: keptSize }),
    await bytesOf(content ?? new Uint8Array()),
  ];
  const bytes = new Uint8Array(kept.length + added.length);
  bytes.set(kept);
  bytes.set(added, kept.length);
  const wanted = step.op === "put" ? step.after as FileState : { ...before, mtime: undefined };
  const after: FileState = { ...wanted, ...await digestOf(bytes), shared: undefined };
  const replaced = step.op === "put" ? step.before : before;
  if (!sameDigest(before, after)) {
    return [{ step: { op: "put", path, before: replaced, after }, content: bytes, seen }];
  }
  // A step between equal bytes only sets the mode, which all names share.
  return [
    { step: { op: "put", path, before: replaced, after: { kind: "absent" } }, seen },
    { step: { op: "put", path, before: { kind: "absent" }, after }, content: bytes },
  ];
}
