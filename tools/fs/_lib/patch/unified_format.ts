import { gitLinePath, plainDiffPaths, unquoted } from "./diff_names.ts";
import { ToolError } from "#base/errors.ts";
import { type FilePatch, type Hunk, type HunkLine, hunkLineOf, syntaxError } from "./model.ts";

const GIT_HEADER =
  /^(old mode|new mode|new file mode|deleted file mode|rename from|rename to|copy from|copy to|index|(?:dis)?similarity index) (.*)$/s;
const BINARY = /^(GIT binary patch|Binary files .* differ)$/;
const SUBMODULE_MODE = 0o160000;
/** git's ids for no content, in SHA-1 and in SHA-256. */
const EMPTY_BLOB = /^(e69de29|473a0f4)/;

/** Reads what `git diff` and `diff -u` write. Libraries for this trust the counts in hunk headers, which models get wrong. */
export function parseUnifiedDiff(lines: string[]): FilePatch[] {
  return new DiffReader(lines).files();
}

class DiffReader {
  #at = 0;
  #missingLines: FilePatch["missingLines"];

  constructor(private readonly lines: string[]) {}

  files(): FilePatch[] {
    const files: FilePatch[] = [];
    while (this.#at < this.lines.length) {
      const line = this.lines[this.#at];
      if (BINARY.test(line)) this.#fail("is a binary change, which cannot be applied");
      if (line.startsWith("@@")) {
        this.#fail("starts a hunk that belongs to no file; a line above it may lack its leading space");
      }
      if (line.startsWith("diff --git ")) files.push(this.#gitFile());
      else if (this.#isFileHeader(this.#at)) {
        const paths = plainDiffPaths(line, this.lines[this.#at + 1]);
        if (!paths.from && !paths.to) this.#fail("names no file");
        files.push({ ...paths, hunks: this.#hunks() });
      } else this.#at++;
    }
    if (this.#missingLines) files.at(-1)!.missingLines = this.#missingLines;
    return files;
  }

  #fail(problem: string): never {
    throw syntaxError(this.#at, this.lines[this.#at], problem);
  }

  #cutOff(where: string): never {
    throw new ToolError(
      "invalid_arguments",
      `The patch is cut off: ${where}.`,
      "Nothing was changed. Send the whole patch.",
    );
  }

  #isFileHeader(at: number): boolean {
    return this.lines[at]?.startsWith("--- ") === true && this.lines[at + 1]?.startsWith("+++ ") === true;
  }

  #gitFile(): FilePatch {
    const path = gitLinePath(this.lines[this.#at++]);
    const file: FilePatch = { from: path, to: path, hunks: [] };
    let changesContent = false;
    for (let header; (header = this.lines[this.#at]?.match(GIT_HEADER)); this.#at++) {
      const [, key, value] = header;
      if (parseInt(value.split(" ").at(-1)!, 8) === SUBMODULE_MODE && !/from|to/.test(key)) {
        this.#fail("is about a submodule, which cannot be patched");
      }
      if (key === "new mode" || key === "new file mode") file.mode = parseInt(value, 8);
      const [, before, after] = key === "index" && value.match(/^([\da-f]+)\.\.([\da-f]+)/) || [];
      if (before?.length >= 7) file.blobs = { before, after };
      if (before) {
        changesContent = file.to !== undefined && before !== after &&
          (!!file.from || !EMPTY_BLOB.test(after));
      }
      if (key === "similarity index") changesContent = value !== "100%";
      if (key === "index" && value.endsWith(" 120000")) file.mode = 0o120000;
      if (key === "new file mode") file.from = undefined;
      if (key === "deleted file mode") file.to = undefined;
      if (key.endsWith(" from")) [file.from, file.keepsSource] = [unquoted(value), key === "copy from"];
      if (key.endsWith(" to")) file.to = unquoted(value);
    }
    if (!this.#isFileHeader(this.#at)) {
      const changesNothing = file.from === file.to && file.mode === undefined;
      // In the middle of a patch, `git diff -w` leaves such headers for files that differ only in white space.
      const isLast = this.#isAtEnd(this.#at + Number(/^---( |$)/.test(this.lines[this.#at] ?? "")));
      if (isLast && (changesContent || changesNothing)) this.#cutOff(`no hunk follows the header of ${path}`);
      if (changesContent && file.from === undefined && !BINARY.test(this.lines[this.#at])) {
        this.#cutOff(`the new file ${path} has no content`);
      }
      return file;
    }
    if (this.lines[this.#at] === "--- /dev/null") file.from = undefined;
    if (this.lines[this.#at + 1] === "+++ /dev/null") file.to = undefined;
    if (!file.from && !file.to) this.#fail("names no file");
    return { ...file, hunks: this.#hunks() };
  }

  /** Reads from a file's `---` line to the end of its last hunk. */
  #hunks(): Hunk[] {
    this.#at += 2;
    if (!this.lines[this.#at]?.startsWith("@@")) this.#fail('must start a hunk with "@@"');
    const hunks: Hunk[] = [];
    while (this.lines[this.#at]?.startsWith("@@")) {
      const [, start, oldCount = "1", newCount = "1"] =
        this.lines[this.#at++].match(/^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))?/) ?? [];
      const countedEnd = start ? this.#countedEnd(Number(oldCount), Number(newCount)) : undefined;
      const lines = this.#hunkLines(countedEnd ?? this.#apparentEnd());
      if (start && countedEnd === undefined && this.#isAtEnd(this.#at)) {
        const lacking = (count: string, otherSign: string): number =>
          Number(count) - lines.filter(({ sign }) => sign !== otherSign).length;
        const missing = { old: lacking(oldCount, "+"), new: lacking(newCount, "-") };
        // A hunk with too many lines on either side is miscounted, not cut off.
        if (missing.old >= 0 && missing.new >= 0 && missing.old + missing.new > 0) {
          this.#missingLines = missing;
        }
      }
      // A hunk without old lines states the line after which it inserts.
      const statedIndex = start
        ? Number(start) - (lines.some(({ sign }) => sign !== "+") ? 1 : 0)
        : undefined;
      hunks.push({ lines, anchors: [], statedIndex });
      while (this.lines[this.#at]?.trim() === "") this.#at++;
    }
    return hunks;
  }

  #isAtEnd(from: number): boolean {
    while (this.lines[from]?.trim() === "") from++;
    return from >= this.lines.length;
  }

  /** Where the header's counts end the hunk, if they are right. Only they tell a removed "-- x" from a header. */
  #countedEnd(oldCount: number, newCount: number): number | undefined {
    const { lines } = this;
    let end = this.#at;
    for (; oldCount > 0 || newCount > 0 || lines[end]?.startsWith("\\"); end++) {
      if (lines[end]?.startsWith("\\")) continue;
      const sign = end < lines.length ? hunkLineOf(lines[end])?.sign : undefined;
      if (!sign || (sign !== "+" && oldCount-- === 0) || (sign !== "-" && newCount-- === 0)) return undefined;
    }
    const swallowedHeader = end - 2 >= this.#at && this.#isFileHeader(end - 2) &&
      /^--- (a\/|\/dev\/null)/.test(lines[end - 2]) && lines[end]?.startsWith("@@");
    const isSignature = lines[end] === "-- " && /^\d/.test(lines[end + 1] ?? "");
    const onlyBlanksFollow = lines.slice(end, this.#apparentEnd(end)).every((line) => line.trim() === "");
    return !swallowedHeader && (isSignature || onlyBlanksFollow) ? end : undefined;
  }

  /** Where the lines stop looking like a hunk. */
  #apparentEnd(from: number = this.#at): number {
    const { lines } = this;
    const startsFile = (at: number): boolean =>
      this.#isFileHeader(at) && lines[at + 2]?.startsWith("@@") === true;
    let end = from;
    while (
      end < lines.length && !startsFile(end) && (lines[end].startsWith("\\") || hunkLineOf(lines[end]))
    ) end++;
    // Changes below a line of neither kind must not be dropped without a word.
    const isStray = end < lines.length &&
      !/^(@@|diff |--- |Index: |Only in |Binary files |```|From [\da-f]{40} )/.test(lines[end]);
    if (isStray && from === this.#at && lines.slice(end + 1, end + 20).some((line) => /^[-+]/.test(line))) {
      throw syntaxError(end, lines[end], 'must start with a space, "-" or "+"');
    }
    while (end > from && lines[end - 1] === "") end--;
    return end;
  }

  #hunkLines(end: number): HunkLine[] {
    const lines: HunkLine[] = [];
    for (; this.#at < end; this.#at++) {
      const parsed = hunkLineOf(this.lines[this.#at]);
      if (parsed) lines.push(parsed);
      else if (lines.length > 0) lines.at(-1)!.isUnterminated = true;
    }
    if (lines.length === 0) this.#fail("must be the first line of a hunk");
    return lines;
  }
}
