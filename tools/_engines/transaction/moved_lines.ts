// Finds where a change shifts the lines of a file, and so outdates the numbers that a client has read.
import { byteLinesOf, editsBetween } from "../text/mod.ts";
import { bytesOf } from "./content.ts";
import type { PlannedStep, Step } from "./steps.ts";

/** In a larger file, every line counts as moved. */
const MAX_COMPARED_BYTES = 16 * 1024 * 1024;

/** By step, the old number of the first line that it moves. Call it while the old bytes are still on disk. */
export async function firstMovedLines(steps: PlannedStep[]): Promise<Map<Step, number>> {
  const firstMoved = new Map<Step, number>();
  for (const { step, content, old } of steps) {
    if (step.op !== "put") continue;
    const { path, before, after } = step;
    if (before.kind !== "file" || after.kind !== "file" || before.hash === after.hash) continue;
    const sides = content && Math.max(before.size, after.size) <= MAX_COMPARED_BYTES
      ? [old ?? { file: path, offset: 0, size: before.size }, content]
      : [];
    // If a file has changed since it was planned, the commit says so.
    const [from, to] = await Promise.all(
      sides.map((side) => bytesOf(side).then(byteLinesOf, () => undefined)),
    );
    firstMoved.set(step, from && to ? firstMovedLine(from, to) : 1);
  }
  return firstMoved;
}

function firstMovedLine(from: string[], to: string[]): number {
  const shift = editsBetween(from, to).find(({ start, end, lines }) => lines.length !== end - start);
  return shift && shift.end < from.length ? shift.end + 1 : Infinity;
}
