// How writers keep out of each other's way with no common lock. A writer first puts its record among those under
// way, and only then reads the others. Of two that overlap, at least one so sees the other, and steps back.
import { dirname, join } from "node:path";
import { lstat, namesIn, removeIfThere } from "#base/files/entries.ts";
import { isMissing, ToolError } from "#base/errors.ts";
import { IGNORES_CASE } from "#base/files/location.ts";
import { sleep } from "#base/async/waiting.ts";
import type { Journal } from "./journal.ts";
import { MAX_WRITER_WAIT_MS } from "./limits.ts";
import { type Body, JOURNAL_FORMAT, readHead, RecordWriter, type Summary } from "./record.ts";
import { isWriterRunning, Writer } from "./writer.ts";

/** Another change under way touches the same path, or one above or below it. */
export class Overlap extends Error {
  constructor(readonly file: string, readonly other: Summary, readonly path: string) {
    super(`Change ${other.id} is changing ${path}.`);
  }
}

export function claimedBy({ steps, reserved = [] }: Body): string[] {
  return [...steps.flatMap((step) => step.op === "rename" ? [step.from, step.path] : step.path), ...reserved];
}

/** The first of `paths` that is one of `trees` or lies below one. */
function firstWithin(paths: string[], trees: string[]): string | undefined {
  const keyOf = (path: string): string => IGNORES_CASE ? path.toLowerCase() : path;
  const tops = new Set(trees.map(keyOf));
  return paths.find((path) => {
    for (let at = keyOf(path); !tops.has(at); at = dirname(at)) if (at === dirname(at)) return false;
    return true;
  });
}

export function firstOverlap(ours: string[], theirs: string[]): string | undefined {
  return firstWithin(ours, theirs) ?? firstWithin(theirs, ours);
}

export interface Claim {
  summary: Summary;
  file: string;
  /** Open, with the summary and the body written. */
  record: RecordWriter;
  writer: Writer;
}

/** Starts a record, which gives this process the sole right to its paths. Throws an `Overlap` if it cannot. */
export function claim(journal: Journal, about: Omit<Summary, "format" | "id" | "time">, body: Body): Claim {
  while (true) {
    const claimed = startRecord(journal, about, body);
    if (!claimed) continue;
    try {
      const names = namesIn(journal.underWay);
      // A record that stays without its first lines for long is removed as a leftover.
      if (names.includes(claimed.summary.id)) {
        if (names.length > 1) requireNoOverlap(journal, names, claimed.writer, claimedBy(body));
        return claimed;
      }
    } catch (error) {
      withdraw(claimed);
      throw error;
    }
    claimed.record.close();
  }
}

/** An id that is later than all given out so far, for a record that is kept outside the journal. */
export function takeId(journal: Journal): string {
  const nothing = { tool: "", workspace: "", permanent: true, paths: [], path_count: 0 };
  const claimed = claim(journal, nothing, { steps: [], discards: [] });
  withdraw(claimed);
  return claimed.summary.id;
}

export function withdraw({ record, file }: Pick<Claim, "record" | "file">): void {
  record.close();
  removeIfThere(file);
}

/** Undefined if it must be tried again. */
function startRecord(
  journal: Journal,
  about: Omit<Summary, "format" | "id" | "time">,
  body: Body,
): Claim | undefined {
  const writer = Writer.of(journal.stateDir);
  const id = writer.proposeId();
  const file = join(journal.underWay, id);
  let record: RecordWriter;
  try {
    record = new RecordWriter(file);
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) writer.skipId(id);
    // Someone has deleted the folder of records, which a new writer makes again.
    else if (isMissing(error)) writer.retire();
    else throw error;
    return undefined;
  }
  try {
    if (writer.confirmId(id)) {
      const summary = {
        format: JOURNAL_FORMAT,
        id,
        time: new Date().toISOString(),
        ...about,
        writer: writer.id,
      };
      record.start(summary, body);
      return { summary, file, record, writer };
    }
  } catch (error) {
    withdraw({ record, file });
    throw error;
  }
  withdraw({ record, file });
}

function requireNoOverlap(journal: Journal, names: string[], writer: Writer, ours: string[]): void {
  for (const name of names) {
    const file = join(journal.underWay, name);
    // One whose first lines are not written yet has still to read ours.
    const other = readHead(file);
    if (!other || other.summary.writer === writer.id) continue;
    const path = firstOverlap(ours, claimedBy(other.body));
    if (path !== undefined) throw new Overlap(file, other.summary, path);
  }
}

/** Waits until the other change has ended or its process has. `arrivedAt` is from `performance.now`. */
export async function awaitEnd(
  { file, other, path }: Overlap,
  journal: Journal,
  arrivedAt: number,
  signal: AbortSignal,
): Promise<void> {
  for (let pause = 2;; pause = Math.min(2 * pause, 50)) {
    if (performance.now() - arrivedAt > MAX_WRITER_WAIT_MS) {
      throw new ToolError(
        "timeout",
        `Process ${parseInt(other.writer!)} (${other.tool}) is still changing ${path} after ${
          MAX_WRITER_WAIT_MS / 1000
        } s.`,
        "Nothing was changed. Try again, or see whether that process is suspended.",
      );
    }
    // Two that stepped back for each other must not come back in step.
    await sleep(Math.random() * pause, signal);
    if (!lstat(file) || !isWriterRunning(journal.stateDir, other.writer!)) return;
  }
}
