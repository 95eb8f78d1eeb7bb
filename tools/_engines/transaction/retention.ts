// Which of one project's records go when it has too many. The journal and the snapshots both ask here.
import { KEEPS } from "./limits.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

export interface Retained {
  /** When it was made, in milliseconds. */
  time: number;
  /** What it takes on the disk. */
  bytes: number;
  /** A checkpoint that can be found by its name. */
  isNamed?: boolean;
}

export function isExpired(time: number): boolean {
  return Date.now() - time > KEEPS.days * DAY_MS;
}

/**
 * The records to drop, given newest first. A named checkpoint stays. So does what is under a day old, unless that
 * alone is several times over the budget; the newest record stays even then.
 */
export function recordsToDrop<Record extends Retained>(records: Record[]): Set<Record> {
  const unnamed = records.filter(({ isNamed }) => !isNamed);
  const dropped = new Set(unnamed.filter(({ time }) => isExpired(time)));
  let count = records.length - dropped.size;
  let bytes = records.reduce((sum, each) => sum + (dropped.has(each) ? 0 : each.bytes), 0);
  const dropWhile = (candidates: Record[], isOver: () => boolean): void => {
    for (const record of candidates) {
      if (!isOver()) return;
      if (dropped.has(record) || record === records[0]) continue;
      dropped.add(record);
      count--;
      bytes -= record.bytes;
    }
  };
  const largestFirst = (some: Record[]): Record[] => some.toReversed().sort((a, b) => b.bytes - a.bytes);
  const old = unnamed.filter(({ time }) => Date.now() - time > DAY_MS);
  dropWhile(largestFirst(old), () => bytes > KEEPS.bytes);
  dropWhile(old.toReversed(), () => count > KEEPS.records);
  dropWhile(largestFirst(unnamed), () => bytes > KEEPS.bytes * KEEPS.timesOverWithinADay);
  return dropped;
}
