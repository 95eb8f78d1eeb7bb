// The former names of seen_files.ts. This file goes with its last importer.
import { noteOwnChanges, noteSeen } from "./seen_files.ts";
import type { PlannedStep } from "./steps.ts";

export function markAsRead(real: string, info: Deno.FileInfo, bytes?: Uint8Array): Promise<void> {
  return noteSeen(real, info, bytes, [1, 0]);
}

export function advanceMarks(steps: PlannedStep[]): string[] {
  noteOwnChanges(steps);
  return [];
}
