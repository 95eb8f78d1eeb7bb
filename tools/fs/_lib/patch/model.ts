import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";

export interface HunkLine {
  sign: " " | "-" | "+";
  /** Without its LF. A CR before that is part of it. */
  text: string;
  /** The patch says that the file ends here without a newline. */
  isUnterminated?: boolean;
}

export interface Hunk {
  lines: HunkLine[];
  /** Lines to find first, one after the other; the hunk lies below them. */
  anchors: string[];
  /** Where the patch says that its old lines start, from 0. */
  statedIndex?: number;
  isAtEnd?: boolean;
}

/** One file's part of a patch. Without `from` it creates the file, and without `to` it deletes it. */
export interface FilePatch {
  from?: string;
  to?: string;
  hunks: Hunk[];
  /** Names to try for `from` and `to` alike, when a diff does not say which one is the file. */
  alternatives?: string[];
  /** The first of the two folders that `diff -r` compared, which `from` and `to` leave out. */
  oldTree?: string;
  keepsSource?: boolean;
  /** As git writes it, such as 0o100755. */
  mode?: number;
  /** The starts of git's ids for the contents that the diff was made from. */
  blobs?: { before: string; after: string };
  /** The patch ends before its last hunk has the lines that its header counts, by this many. */
  missingLines?: { old: number; new: number };
  /** As in the Codex format: it builds on the operations before it, and its hunks are sought in file order. */
  isOrdered?: boolean;
}

export function syntaxError(lineIndex: number, line: string | undefined, problem: string): ToolError {
  const quoted = line === undefined ? "" : ` (${JSON.stringify(shorten(line, 80))})`;
  return new ToolError(
    "invalid_arguments",
    `Line ${lineIndex + 1} of the patch${quoted} ${problem}.`,
    "Nothing was changed.",
  );
}

/** An empty line is context whose leading space an editor or a model has dropped. */
export function hunkLineOf(line: string): HunkLine | undefined {
  if (line === "" || line === "\r") return { sign: " ", text: line };
  return " -+".includes(line[0]) ? { sign: line[0] as HunkLine["sign"], text: line.slice(1) } : undefined;
}
