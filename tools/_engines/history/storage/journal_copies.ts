// The contents that a project's journal knows of, and how to wipe them. A record is zeroed in place, because the
// offsets of its other steps' bytes must stay as they are.
import { join } from "node:path";
import { lstat, removeIfThere } from "#base/files/entries.ts";
import { writeFully } from "#base/files/flush.ts";
import { utf8 } from "#base/text/strings.ts";
import {
  type Content,
  type Digest,
  digestOf,
  type FileRange,
  heldContent,
  type Journal,
  type Project,
  readChange,
  readSummary,
  sameDigest,
  type StoredChange,
} from "../../transaction/internals.ts";
import { type Relocate, relocation } from "../change.ts";
import { type Move, movesAmong } from "./names.ts";

const ZEROS = new Uint8Array(256 * 1024);

export interface ReadEdit {
  id: string;
  file: string;
  /** Absent if the record is damaged. */
  change?: StoredChange;
  relocate: Relocate;
}

/** One side of one step. */
export interface JournalCopy extends Digest {
  path: string;
  /** It is only the end of the file, as after an append. */
  isTail: boolean;
  /** Where the record has the bytes. Its size is 0 if it keeps none. */
  range: FileRange;
  /** Where the old bytes are if they are kept as a file. */
  held?: string;
}

/** Throws at a record of a newer codextools, whose bytes could not be found. */
export function* editsIn(journal: Journal, project: Project): Generator<ReadEdit> {
  for (const { id, file } of journal.records(project.key)) {
    const change = readChange(file);
    yield { id, file, change, relocate: change ? relocation(change.summary, project) : (path) => path };
  }
}

export function movesOfEdit({ id, change, relocate }: ReadEdit): Move[] {
  const steps = change?.steps ?? [];
  return [
    ...steps.flatMap((step) => step.op === "rename" ? { id, from: step.from, to: step.path } : []),
    ...movesAmong(id, steps.filter((step) => step.op === "put")),
  ].map(({ from, to }) => ({ id, from: relocate(from), to: relocate(to) }));
}

export function copiesIn({ id, change, relocate }: ReadEdit, journal: Journal): JournalCopy[] {
  return (change?.steps ?? []).flatMap((step, index) => {
    if (step.op !== "put" && step.op !== "rewrite") return [];
    return [step.before, step.after].flatMap((state, side) =>
      "hash" in state && state.size > 0
        ? {
          path: relocate(step.path),
          size: state.size,
          hash: state.hash,
          isTail: step.op === "rewrite" && step.offset > 0,
          range: change!.stored[index][side],
          held: side === 0 ? join(journal.linksFolder(id), String(index)) : undefined,
        }
        : []
    );
  });
}

/** Undefined if the record does not keep the bytes, or no longer does. */
export async function contentOfCopy(copy: JournalCopy): Promise<Content | undefined> {
  if (copy.range.size > 0) return sameDigest(await digestOf(copy.range), copy) ? copy.range : undefined;
  return copy.held ? await heldContent(copy.held, copy) : undefined;
}

/** Returns whether there was anything left to wipe. */
export async function wipe({ range, held }: JournalCopy): Promise<boolean> {
  const wasHeld = held !== undefined && lstat(held) !== undefined;
  if (wasHeld) removeIfThere(held);
  let isBlank = true;
  if (range.size === 0) return wasHeld;
  // A record that was cut short gives fewer bytes than its range has.
  const { size } = await digestOf(range, (piece) => isBlank &&= piece.every((byte) => byte === 0));
  if (isBlank) return wasHeld;
  changeInPlace(range.file as string, (file) => {
    file.seekSync(range.offset, Deno.SeekMode.Start);
    for (let left = size; left > 0; left -= ZEROS.length) writeFully(file, ZEROS.subarray(0, left));
  });
  return true;
}

/** Nothing tells whose bytes a damaged record holds, and no undo can use them, so only its summary stays. */
export function wipeDamaged({ id, file }: ReadEdit, journal: Journal): void {
  if (!lstat(file)) return;
  const summary = readSummary(file);
  removeIfThere(journal.linksFolder(id), true);
  changeInPlace(file, (opened) => {
    opened.truncateSync();
    if (summary) writeFully(opened, utf8(`${JSON.stringify(summary)}\n`));
  });
}

/** The record keeps its time, by which pruning tells its age. */
function changeInPlace(path: string, write: (file: Deno.FsFile) => void): void {
  using file = Deno.openSync(path, { read: true, write: true });
  const { mtime } = file.statSync();
  write(file);
  file.utimeSync(new Date(), mtime!);
  file.syncDataSync();
}
