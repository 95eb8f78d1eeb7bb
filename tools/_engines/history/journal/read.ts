// Reads a record of the journal as a change's body.
import { join } from "node:path";
import { lstat } from "#base/files/entries.ts";
import {
  type Content,
  damagedRecord,
  type Digest,
  digestOf,
  type FileRange,
  isHeld,
  isStamp,
  type Journal,
  newBytesOf,
  oldBytesOf,
  oldContentOf,
  readChange,
  sameDigest,
  type StoredChange,
} from "../../transaction/internals.ts";
import type { ChangeBody, LazyContent, Relocate } from "../change.ts";

async function ifIntact(range: FileRange, wanted: Digest): Promise<FileRange | undefined> {
  const found = await digestOf(range).catch(() => undefined);
  return found && sameDigest(found, wanted) ? range : undefined;
}

/** Looks among the old and the new bytes that these records keep. */
export async function findInJournal(
  files: Iterable<string>,
  wanted: Digest,
  journal: Journal,
): Promise<Content | undefined> {
  for (const file of files) {
    const change = await Promise.try(readChange, file).catch(() => undefined);
    for (const [index, step] of change?.steps.entries() ?? []) {
      const found = oldBytesOf(step)?.hash === wanted.hash
        ? await oldContentOf(change!, index, journal)
        : newBytesOf(step)?.hash === wanted.hash && await ifIntact(change!.stored[index][1], wanted);
      if (found) return found;
    }
  }
}

/** `elsewhere` is asked for bytes that the record does not keep, or that are damaged in it. */
export function bodyOfEdit(
  { id, file }: { id: string; file: string },
  journal: Journal,
  relocate: Relocate,
  elsewhere: (wanted: Digest, path: string) => Promise<Content | undefined>,
): ChangeBody {
  const change = readChange(file);
  if (!change || change.begun < 0) throw damagedRecord(id, "it is empty, cut short or unreadable");
  const body: ChangeBody = { steps: [], git: [] };
  if (!change.steps.some(isHeld) && lstat(journal.linksFolder(id))) body.spareLinks = journal.linksFolder(id);
  for (const [index, step] of change.steps.entries()) {
    if (!isInEffect(change, index) || change.discards.includes(step.path)) continue;
    const path = relocate(step.path);
    if (step.op === "rename") body.steps.push({ ...step, path, from: relocate(step.from) });
    else if (step.op === "refs") {
      body.git.push({
        ...step,
        path,
        files: [],
        stored: () => Promise.resolve([]),
      });
    } else if (step.op === "rewrite" || !step.stays) {
      const [before, after] = [step.before, step.after].map((side) => "hash" in side ? side : undefined);
      const oldContent: LazyContent = async () =>
        await oldContentOf(change, index, journal) ?? (before && await elsewhere(before, path));
      const newContent: LazyContent = async () =>
        after &&
        (newBytesOf(step) && await ifIntact(change.stored[index][1], after) || await elsewhere(after, path));
      // A deleted hard link is linked again, and a file that is too large to copy is linked back.
      const isLinked = step.op === "put" && step.before.kind === "file" &&
        (step.before.shared ? step.after.kind === "absent" : isHeld(step) && isStamp(step.before));
      const link = join(journal.linksFolder(id), String(index));
      body.steps.push({
        ...step,
        path,
        oldContent,
        newContent,
        ...isLinked && lstat(link) && { linkTo: link },
      });
    }
  }
  return body;
}

/** From format 3 on, a rollback notes every step that is not in effect, as a power cut may cost the progress. */
function isInEffect({ summary, begun, isTakenBack }: StoredChange, index: number): boolean {
  return !isTakenBack[index] && (summary.format >= 3 || index < begun);
}
