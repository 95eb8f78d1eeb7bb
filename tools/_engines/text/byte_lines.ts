// A file as lines of bytes, one character for each byte, so that joining them again keeps any encoding and any
// line ending exactly.
import { Buffer } from "node:buffer";
import { diffArrays } from "diff";
import { SNIFFED_BYTES } from "./binary.ts";

/** The search for the shortest diff takes the square of this. Beyond it, all that lies between counts as replaced. */
const MAX_EDITS = 2000;

/** Lines `start` to `end` of one version, from 0 and without `end`, and what another version has in their place. */
export interface LineEdit {
  start: number;
  end: number;
  lines: string[];
}

/** With their endings. Undefined for a binary file. */
export function byteLinesOf(bytes: Uint8Array): string[] | undefined {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const newline = text.startsWith("\xff\xfe") ? "\n\0" : text.startsWith("\xfe\xff") ? "\0\n" : "\n";
  if (newline === "\n" && bytes.subarray(0, SNIFFED_BYTES).includes(0)) return undefined;
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    let at = text.indexOf(newline, start);
    // In UTF-16 the same two bytes can also lie across two characters.
    while (at > 0 && at % newline.length !== 0) at = text.indexOf(newline, at + 1);
    lines.push(text.slice(start, start = at < 0 ? text.length : at + newline.length));
  }
  return lines;
}

export function bytesOfLines(lines: string[]): Uint8Array {
  return new Uint8Array(Buffer.from(lines.join(""), "latin1"));
}

export function editsBetween(from: string[], to: string[]): LineEdit[] {
  let [head, tail] = [0, 0];
  const most = Math.min(from.length, to.length);
  while (head < most && from[head] === to[head]) head++;
  while (head + tail < most && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const [old, fresh] = [from, to].map((lines) => lines.slice(head, lines.length - tail));
  const parts = diffArrays(old, fresh, { maxEditLength: MAX_EDITS });
  if (!parts) return [{ start: head, end: head + old.length, lines: fresh }];
  const edits: LineEdit[] = [];
  let at = head;
  for (const { value, added, removed } of parts) {
    if ((added || removed) && edits.at(-1)?.end !== at) edits.push({ start: at, end: at, lines: [] });
    if (added) edits.at(-1)!.lines = edits.at(-1)!.lines.concat(value);
    else at += value.length;
    if (removed) edits.at(-1)!.end = at;
  }
  return edits;
}

/** The edits are sorted, and do not overlap. */
export function withEdits(lines: string[], edits: LineEdit[]): string[] {
  const pieces = edits.flatMap((
    edit,
    index,
  ) => [lines.slice(edits[index - 1]?.end ?? 0, edit.start), edit.lines]);
  return [...pieces, lines.slice(edits.at(-1)?.end ?? 0)].flat();
}
