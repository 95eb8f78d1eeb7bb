// What a review shows and what it gives back, as plain data for both the window and the terminal.
// Every text in it has been made printable.

export interface Turn {
  /** Absent for changes that no prompt is known for. */
  prompt?: string;
  /** Oldest first, and never none. */
  steps: Step[];
}

/** One change of the history. */
export interface Step {
  id: string;
  time: string;
  who: string;
  tool: string;
  /** Its reason, or else the files that it changed. */
  title: string;
  command?: string;
  /** What it did to git's own state, a phrase each. */
  gitNotes: string[];
  lineCounts?: LineCounts;
  /** It spans a time in which the person may have edited too. */
  mayHoldOthers: boolean;
  isUndone: boolean;
}

export interface LineCounts {
  added: number;
  removed: number;
}

export interface StepContents {
  files: StepFile[];
  /** The names of what it changed that was not recorded, or nothing. */
  unrecorded: string;
}

export interface StepFile {
  /** Absolute. */
  path: string;
  /** As it is shown. */
  name: string;
  oldName?: string;
  status: "added" | "deleted" | "modified" | "renamed";
  isUndone: boolean;
}

/** Why a file's diff has no lines, or what changed besides them. */
export type FileNote =
  | { kind: "binary"; sizes: string[] }
  | { kind: "mode"; before: string; after: string }
  | { kind: "folder" | "link" | "empty" | "notKept" | "tooLong" };

export interface FileDiff extends LineCounts {
  notes: FileNote[];
  hunks: Hunk[];
}

export interface Hunk {
  /** From 1, as undo numbers it. */
  number: number;
  lines: Line[];
  isUndone: boolean;
}

export interface Line {
  sign: " " | "+" | "-";
  oldNumber?: number;
  newNumber?: number;
  /** Its text, cut so that the pieces at odd places are the words that changed. */
  pieces: string[];
}

/** A step, one of its files, or hunks of that file. */
export interface Part {
  step: string;
  path?: string;
  hunks?: number[];
}

export interface LineComment {
  step: string;
  path: string;
  /** In the file as the step left it or, for a removed line, as the step found it. */
  line: number;
  isRemoved: boolean;
  code: string;
  text: string;
}

export interface Verdict {
  rejected: Part[];
  comments: LineComment[];
}

/** The history as a review reads it. Files and diffs are read only when they are looked at. */
export interface ReviewSource {
  /** Newest first. */
  turns: Turn[];
  contentsOf(step: string): Promise<StepContents>;
  diffOf(step: string, path: string): Promise<FileDiff>;
  /** Why these parts cannot be taken back, or undefined when they can. It changes nothing. */
  obstacleTo(rejected: Part[]): Promise<string | undefined>;
}

/** Where a comment on this line belongs. */
export function placeOf(step: string, path: string, line: Line): Omit<LineComment, "text"> {
  const isRemoved = line.sign === "-";
  return {
    step,
    path,
    line: (isRemoved ? line.oldNumber : line.newNumber)!,
    isRemoved,
    code: line.pieces.join(""),
  };
}
