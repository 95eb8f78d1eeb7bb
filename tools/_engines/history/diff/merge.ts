// A three-way merge by lines. Unlike git's, it takes edits of neighbouring lines, as an agent's often are, and
// refuses only those that touch the same line, add lines at the same place, or add the same line side by side.
import { isUtf8 } from "node:buffer";
import { byteLinesOf, bytesOfLines, editsBetween, type LineEdit, withEdits } from "../../text/mod.ts";

/** The first place that both sides changed. */
export interface Clash {
  /** From 1, in `theirs`. */
  line: number;
  ours: Uint8Array;
  theirs: Uint8Array;
}

function overlap(a: LineEdit, b: LineEdit): boolean {
  return (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end) || repeat(a, b);
}

/** Whether two neighbouring edits add the same line. Blank lines and brackets repeat by chance. */
function repeat(a: LineEdit, b: LineEdit): boolean {
  if (a.end !== b.start && b.end !== a.start) return false;
  const added = new Set(a.lines);
  return b.lines.some((line) => added.has(line) && /[\w\x80-\xff]/.test(line));
}

/** A diff joins an insertion with an edit of the next line, so `ours` may also be one end of `theirs`. */
function isMadeBy(ours: LineEdit, theirs: LineEdit): boolean {
  const { start, end, lines } = ours;
  const areOurs = (others: string[]): boolean => others.join("") === lines.join("");
  if (start === theirs.start && end === theirs.end) return areOurs(theirs.lines);
  return start === end && repeat(ours, theirs) &&
    areOurs(start === theirs.start ? theirs.lines.slice(0, lines.length) : theirs.lines.slice(-lines.length));
}

/** "\n" or "\r\n", if every line that ends has it. */
function endingOf(lines: string[]): string | undefined {
  const endings = new Set(
    lines.filter((line) => line.endsWith("\n")).map((line) => line.endsWith("\r\n") ? "\r\n" : "\n"),
  );
  return endings.size === 1 ? [...endings][0] : undefined;
}

/** Makes in `theirs` the edits that lead from `base` to `ours`. Undefined if one of them is binary, or if encodings would be mixed. */
export function merge(
  baseBytes: Uint8Array,
  ourBytes: Uint8Array,
  theirBytes: Uint8Array,
): Uint8Array | Clash | undefined {
  let [base, ours, theirs] = [baseBytes, ourBytes, theirBytes].map(byteLinesOf);
  if (!base || !ours || !theirs) return undefined;
  // If their side converted the whole file's line endings, every line would count as changed.
  const [old, fresh] = [endingOf([...base, ...ours]), endingOf(theirs)];
  if (old && fresh && old !== fresh) {
    [base, ours] = [base, ours].map((lines) => lines.map((line) => line.replace(old, fresh)));
  }

  const theirEdits = editsBetween(base, theirs);
  const ourEdits = editsBetween(base, ours).filter((edit) =>
    !theirEdits.some((other) => isMadeBy(edit, other))
  );
  for (const edit of ourEdits) {
    const other = theirEdits.find((each) => overlap(edit, each));
    if (!other) continue;
    const [start, end] = [Math.min(edit.start, other.start), Math.max(edit.end, other.end)];
    const sideOf = (each: LineEdit): Uint8Array =>
      bytesOfLines([base.slice(start, each.start), each.lines, base.slice(each.end, end)].flat());
    const earlier = theirEdits.slice(0, theirEdits.indexOf(other));
    const shift = earlier.reduce((sum, each) => sum + each.lines.length - (each.end - each.start), 0);
    return { line: start + shift + 1, ours: sideOf(edit), theirs: sideOf(other) };
  }
  const isBeyondAscii = (lines: string[]): boolean => lines.some((line) => /[\x80-\xff]/.test(line));
  const isConverted = isUtf8(ourBytes) !== isUtf8(theirBytes) && isBeyondAscii(theirs);
  if (isConverted && ourEdits.some(({ lines }) => isBeyondAscii(lines))) return undefined;
  const merged = withEdits(
    base,
    [...ourEdits, ...theirEdits].sort((a, b) => a.start - b.start || a.end - b.end),
  );
  // A last line without an ending must not be glued to one that the other side added after it.
  const isGlued = merged.slice(0, -1).findIndex((line) => !/\n\0?$/.test(line));
  if (isGlued < 0) return bytesOfLines(merged);
  return { line: theirs.length, ours: bytesOfLines(ours.slice(-1)), theirs: bytesOfLines(theirs.slice(-1)) };
}
