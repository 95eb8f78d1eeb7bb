// One entry of the history. The journal and the snapshots capture in different ways, as an edit knows its files
// and a command does not, but both are read into this one model. Undo, diffs and the log know only this.
import { sep } from "node:path";
import { isWithin } from "#base/files/location.ts";
import type { GitFolder, RefChanges } from "../git/state/mod.ts";
import type { Content, Digest, Project, Rename, State, Summary } from "../transaction/internals.ts";
import type { SnapshotSummary } from "./snapshots/records.ts";

/** Who made it, when and why. Its paths are as they would be today, also if the project has been moved since. */
export interface Change extends Omit<SnapshotSummary, "label" | "project"> {
  label?: string;
  project: Project;
  /** The undos that have taken it back, whole or in part, and have not been undone in turn. */
  undos: { by: string; part?: string[] }[];
  /** The one of them that took it back whole. */
  undoneBy?: string;
  /** Throws if the record is damaged. */
  read(): ChangeBody;
}

/** Gives undefined if the bytes were not kept, or the copy is damaged. */
export type LazyContent = () => Promise<Content | undefined>;

/** One path, from one state to another. */
export interface EntryStep {
  op: "put";
  path: string;
  before: State;
  after: State;
  oldContent: LazyContent;
  newContent: LazyContent;
  /** A folder that was made only to hold something else. */
  incidental?: boolean;
  /** A git object that an undo adds, and that is never removed again. */
  stays?: boolean;
  /** The old content is a file to which a link may be made, as nothing will write to it in place. */
  linkTo?: string;
  /** A snapshot does not know how the file was written, so its other names must keep what they have. */
  breaksLinks?: boolean;
  /** It is one of the files of a database, and is never merged or left out alone. */
  isOfDatabase?: boolean;
}

/** A file's bytes from `offset` on were replaced in place. `before`, `after` and the contents are of that part. */
export interface TailStep extends Pick<EntryStep, "path" | "oldContent" | "newContent"> {
  op: "rewrite";
  offset: number;
  head: string;
  before: Digest;
  after: Digest;
}

export type FileStep = EntryStep | TailStep | Rename;

/** What changed in the git folder at `path`. */
export interface GitStep extends RefChanges {
  path: string;
  /** The index, the settings, and a merge or rebase under way. */
  files: EntryStep[];
  /** HEAD's value and its commit afterwards. */
  head?: string;
  commit?: string;
  /** Objects are gone, though nothing else has changed. */
  lostObjects?: boolean;
  /** Set if the folder was made, removed or replaced. `after` is what was left, if that was a repository. */
  whole?: { before?: GitFolder; after?: GitFolder };
  /** Steps that bring back what the folder held and `isWanted` picks. Their `after` is absent. */
  stored(isWanted: (path: string, isObject: boolean) => boolean): Promise<EntryStep[]>;
}

export interface ChangeBody {
  /** In the order in which they were taken. A snapshot's have each folder before what it holds. */
  steps: FileStep[];
  git: GitStep[];
  /** What was written after an interrupted command had ended. Only a forced undo takes it back. */
  later?: Pick<ChangeBody, "steps" | "git">;
  /** What has changed but cannot be restored. */
  unrecorded?: string[];
  lostCaches?: string[];
  /** New files that may be the only copy of something unrecorded. */
  onlyCopies?: string[];
  /** Repositories whose HEAD moved, in a record that has nothing else of git. */
  movedHeads?: string[];
  /** A folder of further names for deleted hard links, which can go once they are back. */
  spareLinks?: string;
  /** A checkpoint's snapshot. */
  tree?: string;
}

/** Gives a recorded path as it is today. */
export type Relocate = (path: string) => string;

export function relocation({ workspace, project: then = workspace }: Summary, { folder }: Project): Relocate {
  return then === folder || then === ""
    ? (path) => path
    : (path) => isWithin(path, then) ? folder + path.slice(then.length) : path;
}

/** A return to a checkpoint takes changes back too, but counts as work of its own. */
export function isUndo({ takesBack, returnsTo }: Change): boolean {
  return takesBack !== undefined && returnsTo === undefined;
}

export function isInGit(path: string): boolean {
  return `${path}${sep}`.includes(`${sep}.git${sep}`) && !path.endsWith(`${sep}.git`);
}

/** All the paths that a change touched, or for a damaged one those that its summary names. */
export function pathsOf(change: Change): string[] {
  if (change.path_count === change.paths.length) return change.paths;
  try {
    return change.read().steps.flatMap((step) =>
      step.op === "rename" ? [step.from, step.path] : step.op === "put" && step.incidental ? [] : step.path
    );
  } catch {
    return change.paths;
  }
}
