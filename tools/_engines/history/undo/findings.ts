// What planning an undo has found. The planner fills this in, and refusals.ts puts it into words.
import type { Clash } from "../diff/merge.ts";

export class Findings {
  /** Paths that have changed since in a way that cannot be merged. A forced undo overwrites them. */
  readonly conflicts = new Map<string, Clash | undefined>();
  /** What has changed in git since, in words. A forced undo goes ahead. */
  readonly gitConflicts: string[] = [];
  /** Files that a process has open for writing, and that process. Nothing overrides this. */
  readonly inUse = new Map<string, string>();
  /** Files in which later edits were kept. */
  readonly merged = new Set<string>();
  /** The paths that the undo changes. */
  readonly restored = new Set<string>();
  /** What happens in git, in words. */
  readonly git: string[] = [];
  /** Remote branches that keep a commit which is undone. */
  readonly pushedTo = new Set<string>();

  // What stays as it is, by the reason.
  /** New folders that hold something else by now. */
  readonly occupied: string[] = [];
  /** The stored copy is damaged or gone. */
  readonly lost: string[] = [];
  /** New files that may be the only copy of something unrecorded. */
  readonly onlyCopies: string[] = [];
  /** Temporary files, and ignored ones or logs that the change only added to, which something has written since. */
  readonly logs: string[] = [];
  /** Ignored files that differ from a checkpoint, though no recorded change wrote them. */
  readonly ignored: string[] = [];
  /** Written after an interrupted command had ended. */
  readonly later: string[] = [];
  /** Part of a database whose other files were not recorded, or a settings file of ours. */
  readonly unsafe: string[] = [];
  denied = 0;
}
