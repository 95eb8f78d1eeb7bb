import { dirname, join, resolve } from "node:path";
import { once } from "#base/async/once.ts";
import { writeFully } from "#base/files/flush.ts";
import { passAccessOn } from "./access_lists.ts";
import { tryToLink } from "./held_files.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { stat } from "#base/files/entries.ts";
import { type Content, forEachChunk } from "./content.ts";
import {
  type FileState,
  type PlannedStep,
  type Put,
  type Rewrite,
  sameContent,
  sameMode,
  type Step,
} from "./steps.ts";
import { addAttributes, replace, whenFree } from "./windows_files.ts";

export const loadRefWriter = once(() => import("./run_git.ts"));

export const UMASK: number = IS_WINDOWS ? 0 : Deno.umask();

/** Beside its target, so that the rename is atomic, and named so that recovery can find it. */
export function tempPath(step: Step, changeId: string, index: number): string {
  return join(dirname(step.path), `.codextools-${changeId}-${index}.tmp`);
}

function needsTemp(step: Step): step is Put {
  return step.op === "put" && (step.after.kind === "file" || step.after.kind === "link") &&
    !sameContent(step.before, step.after);
}

/** Writes the entry that the step will rename into place, if it has one. */
export async function stage(
  { step, content, linkTo }: PlannedStep,
  temp: string,
  flush = false,
): Promise<void> {
  if (!needsTemp(step)) return;
  try {
    if (step.after.kind === "link") {
      const isFolder = IS_WINDOWS && stat(resolve(dirname(step.path), step.after.target))?.isDirectory;
      Deno.symlinkSync(step.after.target, temp, { type: isFolder ? "dir" : "file" });
    } else if (linkTo && tryToLink(linkTo, temp)) {
      if (!IS_WINDOWS) Deno.chmodSync(temp, (step.after as FileState).mode);
    } else {
      // A snapshot knows no attributes, so a file that it restores keeps those that it has.
      const { kind, attributes, extended } = step.before as Partial<FileState>;
      const wanted = step.after as FileState;
      const state = {
        ...wanted,
        attributes: wanted.attributes ?? attributes,
        extended: wanted.extended ?? extended,
      };
      await writeNewFile(temp, state, content!, kind === "file" ? step.path : undefined, flush);
    }
  } catch (error) {
    // The temp file's name would tell the caller nothing.
    if (error instanceof Error) error.message = error.message.replace(temp, () => step.path);
    throw error;
  }
}

/** Takes a staged step. */
export async function apply({ step, content }: PlannedStep, temp: string, flush = false): Promise<void> {
  if (step.op === "refs") return await (await loadRefWriter()).writeRefs(step.path, step);
  if (step.op === "rename") return whenFree(step.from, () => Deno.renameSync(step.from, step.path));
  if (step.op === "rewrite") return await rewrite(step, content!, flush);
  const { path, before, after } = step;
  if (needsTemp(step)) return replace(path, temp);
  if (after.kind === "absent" && before.kind !== "absent") return whenFree(path, () => Deno.removeSync(path));
  if (after.kind === "directory" && before.kind === "absent") {
    Deno.mkdirSync(path, { mode: after.mode });
    return completeMode(path, after.mode);
  }
  if ("mode" in after && !sameMode(before, after)) Deno.chmodSync(path, after.mode);
}

async function writeNewFile(
  path: string,
  { mode, owner, mtime, attributes, extended }: FileState,
  content: Content,
  replaced: string | undefined,
  flush: boolean,
): Promise<void> {
  using file = Deno.openSync(path, { createNew: true, write: true, mode: mode & 0o777 });
  passAccessOn(path, extended, replaced);
  await forEachChunk(content, (piece) => writeFully(file, piece));
  if (mtime !== undefined) file.utimeSync(new Date(), new Date(mtime));
  if (owner) {
    try {
      Deno.chownSync(path, ...owner);
    } catch (error) {
      // Only root may give a file away; for others it stays their own.
      if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    }
  }
  completeMode(path, mode);
  addAttributes(path, attributes);
  if (flush) file.syncDataSync();
}

/** Adds the bits that creation leaves out: those of the umask, and the special ones. */
function completeMode(path: string, mode: number): void {
  if (mode & (UMASK | 0o7000) || (IS_WINDOWS && !(mode & 0o200))) Deno.chmodSync(path, mode);
}

async function rewrite(
  { path, offset, before, after }: Rewrite,
  content: Content,
  flush: boolean,
): Promise<void> {
  // Append mode cannot overwrite what another program adds to the same log meanwhile.
  using file = Deno.openSync(path, before.size === 0 ? { append: true } : { write: true });
  if (before.size > 0) file.seekSync(offset, Deno.SeekMode.Start);
  await forEachChunk(content, (piece) => writeFully(file, piece));
  if (after.size < before.size) file.truncateSync(offset + after.size);
  if (flush) file.syncDataSync();
}
