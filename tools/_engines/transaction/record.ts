// One change on disk: a line of JSON (the summary), a second line (the body), the bytes that `storedSizes` gives
// for each step in order, and then the progress: a byte for each step begun, and one more once all are done.
// A rollback overwrites the byte of each step that is not in effect.
import { dirname } from "node:path";
import { isMissing, ToolError } from "#base/errors.ts";
import { flushFolder, writeFully } from "#base/files/flush.ts";
import { utf8 } from "#base/text/strings.ts";
import type { FileRange } from "./content.ts";
import type { Origin } from "./origin.ts";
import { type Step, storedSizes } from "./steps.ts";

export const JOURNAL_FORMAT = 3;
export const PATHS_IN_SUMMARY = 8;

/** A change that an undo takes back. With `part`, only some of it: at most what lay at or below those paths. */
export interface TakenBack {
  id: string;
  part?: string[];
}

/** The first line of every record, in the journal and among the snapshots. */
export interface Summary extends Partial<Origin> {
  format: number;
  id: string;
  /** ISO 8601. */
  time: string;
  tool: string;
  workspace: string;
  /** Where the project's folder was then. Before format 3, it was the workspace. */
  project?: string;
  /** The process that made it; see `Writer`. Absent in format 1. */
  writer?: string;
  takesBack?: TakenBack[];
  /** It took the workspace back to this checkpoint. */
  returnsTo?: string;
  /** What a snapshot covered, for a command or its undo. Taking it back may write there. */
  places?: string[];
  /** It leaves the journal once it is whole. */
  permanent?: boolean;
  /** The first few; the steps have them all. */
  paths: string[];
  path_count: number;
}

export interface Body {
  steps: Step[];
  discards: string[];
  /** Paths and inodes that other writers must leave alone meanwhile, besides those of the steps. */
  reserved?: string[];
}

export interface StoredChange extends Body {
  summary: Summary;
  /** By step: where its old and its new bytes are. */
  stored: [before: FileRange, after: FileRange][];
  progressStart: number;
  /** Negative while the record itself is incomplete; above the number of steps once they are all done. */
  begun: number;
  /** By step: whether a rollback has found that it is not in effect. */
  isTakenBack: boolean[];
}

const WRITE_BUFFER = 256 * 1024;
const BEGUN = new Uint8Array([0x2e]);
const TAKEN_BACK = new Uint8Array([0x2d]);
const buffer = new Uint8Array(WRITE_BUFFER);

/** Writes one record. The commits of a process take turns, so they share one buffer. */
export class RecordWriter {
  readonly #file: Deno.FsFile;
  #buffered = 0;
  size = 0;

  constructor(private readonly path: string) {
    this.#file = Deno.openSync(path, { createNew: true, write: true, mode: 0o600 });
  }

  start(summary: Summary, body: Body): void {
    const head = utf8(`${JSON.stringify(summary)}\n${JSON.stringify(body)}\n`);
    this.size = head.length;
    writeFully(this.#file, head);
  }

  add(bytes: Uint8Array): void {
    this.size += bytes.length;
    if (this.#buffered + bytes.length > WRITE_BUFFER) this.#empty();
    if (bytes.length > WRITE_BUFFER) return writeFully(this.#file, bytes);
    buffer.set(bytes, this.#buffered);
    this.#buffered += bytes.length;
  }

  #empty(): void {
    writeFully(this.#file, buffer.subarray(0, this.#buffered));
    this.#buffered = 0;
  }

  /** Notes that the next step begins, or after the last one that the change is whole. */
  advance(): void {
    this.add(BEGUN);
    this.#empty();
  }

  /** Waits until all that was written is on the disk. */
  flush(): void {
    this.#file.syncDataSync();
    flushFolder(dirname(this.path));
  }

  close(): void {
    this.#file.close();
  }
}

/** Notes that a rollback has dealt with a step, so that no later one judges it by a tree that has moved on. */
export function noteTakenBack(path: string, { progressStart }: StoredChange, index: number): void {
  using file = Deno.openSync(path, { write: true });
  file.seekSync(progressStart + index, Deno.SeekMode.Start);
  writeFully(file, TAKEN_BACK);
}

function openIfThere(path: string): Deno.FsFile | undefined {
  try {
    return Deno.openSync(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** The first lines of a file and the offset after them, or undefined if it is gone or ends before they do. */
function readLines(path: string, count: number): { lines: string[]; end: number; size: number } | undefined {
  using file = openIfThere(path);
  if (!file) return undefined;
  const { size } = file.statSync();
  for (let length = 4096;; length *= 8) {
    const bytes = new Uint8Array(Math.min(length, size));
    file.seekSync(0, Deno.SeekMode.Start);
    for (let filled = 0; filled < bytes.length;) filled += file.readSync(bytes.subarray(filled)) ?? Infinity;
    let end = 0;
    for (let line = 0; line < count && (line === 0 || end > 0); line++) end = bytes.indexOf(0x0a, end) + 1;
    if (end > 0) return { lines: new TextDecoder().decode(bytes.subarray(0, end)).split("\n"), end, size };
    if (length >= size) return undefined;
  }
}

/** Undefined for a record that is gone, cut short or damaged. */
export function readSummary(path: string): Summary | undefined {
  return asSummary(readLines(path, 1)?.lines[0]);
}

/** A record's two lines, where they end, and its size. Undefined if it is gone, cut short or damaged there. */
export function readHead(
  path: string,
): { summary: Summary; body: Body; end: number; size: number } | undefined {
  const head = readLines(path, 2);
  const summary = asSummary(head?.lines[0]);
  const body = parse<Body>(head?.lines[1]);
  const isWhole = Array.isArray(body?.steps) && Array.isArray(body.discards) &&
    body.steps.every((step) =>
      typeof step?.path === "string" &&
      (step.op === "rename" || step.op === "refs" || (step.before && step.after))
    );
  return summary && isWhole ? { summary, body, end: head!.end, size: head!.size } : undefined;
}

/** Undefined for a record that was cut short or damaged before its stored bytes. */
export function readChange(path: string): StoredChange | undefined {
  const head = readHead(path);
  const newest = head?.summary ?? readSummary(path);
  if (newest && newest.format > JOURNAL_FORMAT) {
    throw new ToolError(
      "unsupported",
      `Change ${newest.id} was recorded by a newer codextools.`,
      "Use that version.",
    );
  }
  if (!head) return undefined;
  const { summary, body } = head;
  let offset = head.end;
  const range = (size: number): FileRange => ({ file: path, offset: (offset += size) - size, size });
  const stored = body.steps.map((step) => storedSizes(step).map(range) as [FileRange, FileRange]);
  const progress = new Uint8Array(body.steps.length + 1);
  using file = Deno.openSync(path);
  file.seekSync(offset, Deno.SeekMode.Start);
  file.readSync(progress);
  // The progress is not flushed, so a power cut may have left zeros in its place.
  const begun = head.size < offset ? -1 : [...progress, 0].indexOf(0);
  const isTakenBack = body.steps.map((_, index) => progress[index] === TAKEN_BACK[0]);
  return { summary, ...body, stored, progressStart: offset, begun, isTakenBack };
}

export function damagedRecord(id: string, how: string): ToolError {
  const next = "Nothing was changed. An earlier change can still be undone by its id.";
  return new ToolError("failed", `The record of change ${id} is damaged: ${how}.`, next);
}

function asSummary(line: string | undefined): Summary | undefined {
  const summary = parse<Summary & { undoes?: string; part?: string[] }>(line);
  const texts = [summary?.id, summary?.tool, summary?.workspace];
  if (!summary || !texts.every((text) => typeof text === "string") || !Array.isArray(summary.paths)) return;
  // Before format 3, an undo took back one change.
  const { undoes, part } = summary;
  return undoes ? { ...summary, takesBack: [{ id: undoes, part }] } : summary;
}

function parse<Value>(line: string | undefined): Value | undefined {
  try {
    return JSON.parse(line!);
  } catch {
    return undefined;
  }
}
