// What a server's client has last seen of each file, so that a write can say if it went over someone else's change.
import { lstat } from "#base/files/entries.ts";
import { digestOf } from "./content.ts";
import type { PlannedStep } from "./steps.ts";

const MAX_MARKS = 10_000;

interface Mark {
  stamp: string;
  /** Absent for a file that was too large to read whole. It decides, as a new time need not mean new content. */
  hash?: string;
}

/** By real path, the least recent first. */
const marks = new Map<string, Mark>();

function stampOf({ ino, size, mtime }: Deno.FileInfo): string {
  return `${ino} ${size} ${mtime?.getTime()}`;
}

/** `bytes` are all of the file, if they are at hand. */
export async function markAsRead(real: string, info: Deno.FileInfo, bytes?: Uint8Array): Promise<void> {
  const hash = bytes && (await digestOf(bytes)).hash;
  marks.delete(real);
  marks.set(real, { stamp: stampOf(info), hash });
  if (marks.size > MAX_MARKS) marks.delete(marks.keys().next().value!);
}

/**
 * Moves the marks on to what committed steps have written. Returns the files that they replaced although
 * something else had changed them since they were read.
 */
export function advanceMarks(steps: PlannedStep[]): string[] {
  const overtaken: string[] = [];
  for (const { step, seen } of marks.size > 0 ? steps : []) {
    if (step.op === "rename") marks.delete(step.from);
    const mark = marks.get(step.path);
    if (!mark) continue;
    const [before, after] = step.op === "put" ? [step.before, step.after] : [];
    const isAsRead = mark.hash && before?.kind === "file"
      ? mark.hash === before.hash
      : !seen || mark.stamp === stampOf(seen);
    // An append loses nothing. The old mark stays, as the other change is still unseen.
    if (step.op === "rewrite" && !isAsRead) continue;
    if (!isAsRead && after?.kind === "file") overtaken.push(step.path);
    const now = lstat(step.path);
    const hash = after?.kind === "file" ? after.hash : undefined;
    if (now?.isFile) marks.set(step.path, { stamp: stampOf(now), hash });
    else marks.delete(step.path);
  }
  return overtaken;
}
