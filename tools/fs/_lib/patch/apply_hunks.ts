import { ToolError } from "#base/errors.ts";
import { Pacer } from "#base/async/waiting.ts";
import { describeNearest, Lines, type RawSplice } from "../../../_engines/text/mod.ts";
import { Locator, oldLinesOf } from "./locate.ts";
import type { FilePatch, HunkLine } from "./model.ts";
import { reindented } from "./reindent.ts";

const MAX_LOOSE_NAMED = 3;

interface PlacedHunk {
  index: number;
  /** Of its old lines. */
  length: number;
  lines: HunkLine[];
}

/** The lines from index `from` up to `to` give way to `added`. */
interface LineChange {
  from: number;
  to: number;
  added: [text: string, ending: string][];
}

/**
 * What a file's hunks do to its text, which of them matched only loosely, and whether the last is cut off.
 * `isOwnDiff` says that the patch was made from these very bytes.
 */
export async function spliceHunks(
  raw: string,
  file: FilePatch,
  isOwnDiff: boolean,
  shown: string,
  signal: AbortSignal,
): Promise<{ splices: RawSplice[]; looseness: string[]; isCutOff: boolean }> {
  const lines = new Lines(raw);
  const pacer = new Pacer(signal);
  const locator = new Locator(lines, file, shown, pacer);
  const placed: PlacedHunk[] = [];
  const looseness: string[] = [];
  for (const [at, hunk] of file.hunks.entries()) {
    if (pacer.isOver) await pacer.pass();
    const { index, ignores } = await locator.place(hunk, at + 1);
    const old = oldLinesOf(hunk);
    const fitted = ignores ? reindented(hunk.lines, lines.slice(index, index + old.length)) : hunk.lines;
    const label = `Hunk ${at + 1} of ${shown} matches at line ${index + 1} only by ignoring ${ignores}`;
    if (!fitted) {
      throw new ToolError(
        "no_match",
        `${label}, and it is unclear how to indent its added lines, so nothing was changed.`,
        `Indent the hunk as the file is indented. ${describeNearest(lines, old, true)}`,
      );
    }
    const isReindented = fitted.some((line, offset) => line !== hunk.lines[offset]);
    if (ignores) {
      looseness.push(`${label}.${isReindented ? " Its added lines were re-indented to fit." : ""}`);
    }
    placed.push({ index, length: old.length, lines: fitted });
  }
  const isCutOff = lacksLines(placed.at(-1)!, file, lines);
  placed.sort((a, b) => a.index - b.index || Math.min(1, a.length) - Math.min(1, b.length));
  const unnamed = looseness.splice(MAX_LOOSE_NAMED).length;
  if (unnamed > 0) looseness.push(`${unnamed} more of the hunks of ${shown} matched loosely.`);
  return { splices: splicesOf(placed, lines, isOwnDiff), looseness, isCutOff };
}

function lacksLines({ index, length }: PlacedHunk, { missingLines }: FilePatch, lines: Lines): boolean {
  if (!missingLines) return false;
  const following = lines.slice(index + length, index + length + missingLines.old);
  // A header that counts more lines than the file has is miscounted, as a model's often is.
  if (following.length < missingLines.old) return missingLines.new > missingLines.old;
  // A trimmed patch has lost its last lines of context if they were empty, which harms nothing.
  return missingLines.old !== missingLines.new || following.some((line) => line.trim() !== "");
}

function splicesOf(placed: PlacedHunk[], lines: Lines, isOwnDiff: boolean): RawSplice[] {
  const lackedFinalNewline = lines.length > 0 && lines.endingOf(lines.length - 1) === "";
  let lacksFinalNewline = lackedFinalNewline;
  const changes: LineChange[] = [];
  let next = 0;
  for (const hunk of placed) {
    next = Math.max(next, hunk.index);
    const isLiteral = isOwnDiff || statesEndings(hunk, lines);
    for (const { sign, text, isUnterminated } of hunk.lines) {
      if (isUnterminated) lacksFinalNewline = sign !== "-";
      if (sign === " ") {
        next++;
        continue;
      }
      if (changes.at(-1)?.to !== next) changes.push({ from: next, to: next, added: [] });
      const change = changes.at(-1)!;
      if (sign === "-") change.to = ++next;
      else change.added.push([text, isLiteral ? "\n" : endingNear(lines, Math.max(hunk.index, next - 1))]);
    }
  }
  return changes.map(({ from, to, added }) => {
    const splice = { start: lines.startOf(from), end: lines.startOf(to), text: added.flat().join("") };
    if (to < lines.length) return splice;
    if (lacksFinalNewline && added.length > 0) splice.text = splice.text.slice(0, -added.at(-1)![1].length);
    if (lacksFinalNewline && added.length === 0) splice.start -= lines.endingOf(from - 1).length;
    if (lackedFinalNewline && from === to) splice.text = endingNear(lines, from - 2) + splice.text;
    return splice;
  });
}

/** A diff made from the file itself shows its CRs, and may be changing them. One from a model has none. */
function statesEndings(hunk: PlacedHunk, lines: Lines): boolean {
  const endings = Array.from({ length: hunk.length }, (_, offset) => lines.endingOf(hunk.index + offset));
  return (endings.includes("\n") && !endings.includes("\r\n")) ||
    hunk.lines.some(({ text }) => text.endsWith("\r"));
}

function endingNear(lines: Lines, index: number): string {
  return lines.endingOf(index) || lines.endingOf(index - 1) || lines.endingOf(index - 2) || "\n";
}
