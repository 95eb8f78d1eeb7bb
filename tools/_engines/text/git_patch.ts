// Writes one file's change in git's patch format, exactly enough for `git apply` to reproduce its bytes.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { structuredPatch, type StructuredPatchHunk } from "diff";
import { utf8 } from "#base/text/strings.ts";
import { SNIFFED_BYTES } from "./binary.ts";

/** A file before or after the change. */
export interface PatchSide {
  /** Relative, with forward slashes. */
  name: string;
  /** Permission bits, or "link" if the bytes are a symbolic link's target. */
  mode: number | "link";
  bytes: Uint8Array;
}

const CONTEXT_LINES = 3;
/** The search for the shortest diff takes the square of this. Beyond it, the file is shown as replaced. */
const MAX_EDITS = 2000;
const BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BINARY_BYTES_PER_LINE = 52;
const NOTHING = new Uint8Array();

/**
 * The patch's lines; none if git sees no change. A side is undefined where there is no file. What is not UTF-8
 * text is only named, unless `withBinary` is set.
 */
export function gitPatchOf(
  before: PatchSide | undefined,
  after: PatchSide | undefined,
  withBinary: boolean,
): string[] {
  if (before && after && (before.mode === "link") !== (after.mode === "link")) {
    return [...gitPatchOf(before, undefined, withBinary), ...gitPatchOf(undefined, after, withBinary)];
  }
  if (!before && !after) return [];
  const [from, to] = [quoted(`a/${(before ?? after)!.name}`), quoted(`b/${(after ?? before)!.name}`)];
  const [old, fresh] = [before?.bytes ?? NOTHING, after?.bytes ?? NOTHING];
  const head = [`diff --git ${from} ${to}`, ...extendedHeader(before, after)];
  if (old.length === fresh.length && old.every((byte, at) => byte === fresh[at])) {
    return head.length > 1 ? head : [];
  }

  const [minus, plus] = [before ? from : "/dev/null", after ? to : "/dev/null"];
  if (isText(old) && isText(fresh)) {
    // The tab tells readers where a name with spaces ends.
    const ended = (name: string): string => name.includes(" ") ? `${name}\t` : name;
    return [...head, `--- ${ended(minus)}`, `+++ ${ended(plus)}`].concat(hunksOf(old, fresh));
  }
  if (!withBinary) return [...head, `Binary files ${minus} and ${plus} differ`];
  return [...head, `index ${blobId(before)}..${blobId(after)}`, "GIT binary patch"].concat(
    literal(fresh),
    literal(old),
  );
}

function extendedHeader(before: PatchSide | undefined, after: PatchSide | undefined): string[] {
  if (!before) return [`new file mode ${gitMode(after!)}`];
  if (!after) return [`deleted file mode ${gitMode(before)}`];
  return [
    ...gitMode(before) === gitMode(after)
      ? []
      : [`old mode ${gitMode(before)}`, `new mode ${gitMode(after)}`],
    ...before.name === after.name
      ? []
      : [`rename from ${quoted(before.name)}`, `rename to ${quoted(after.name)}`],
  ];
}

function gitMode({ mode }: PatchSide): string {
  return mode === "link" ? "120000" : mode & 0o100 ? "100755" : "100644";
}

function quoted(name: string): string {
  const escaped = name.replace(
    /["\\]|[^ -~\x80-\uffff]/g,
    (char) => `\\${char === '"' || char === "\\" ? char : char.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}

function isText(bytes: Uint8Array): boolean {
  return !bytes.subarray(0, SNIFFED_BYTES).includes(0) && isUtf8(bytes);
}

/** The hunks that the patch of a text file has. */
export function hunksBetween(old: string, fresh: string): StructuredPatchHunk[] {
  if (old === fresh) return [];
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDITS };
  return (old && fresh ? structuredPatch("", "", old, fresh, "", "", options)?.hunks : undefined) ??
    [replacement(old, fresh)];
}

function hunksOf(before: Uint8Array, after: Uint8Array): string[] {
  const [old, fresh] = [before, after].map((bytes) =>
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes)
  );
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return hunksBetween(old, fresh).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) =>
    [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`].concat(lines)
  );
}

/** One hunk that removes every old line and adds every new one. */
function replacement(old: string, fresh: string): StructuredPatchHunk {
  const [removed, added] = [old, fresh].map((text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const signed = (sign: string) => (line: string): string[] =>
    line.endsWith("\n") ? [sign + line.slice(0, -1)] : [sign + line, "\\ No newline at end of file"];
  const lines = removed.flatMap(signed("-")).concat(added.flatMap(signed("+")));
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}

function blobId(side: PatchSide | undefined): string {
  if (!side) return "0".repeat(40);
  return createHash("sha1").update(utf8(`blob ${side.bytes.length}\0`)).update(side.bytes).digest("hex");
}

/** Deflated, in lines of base 85 that each start with a letter for their length, and ended by an empty line. */
function literal(bytes: Uint8Array): string[] {
  const deflated = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < deflated.length; start += BINARY_BYTES_PER_LINE) {
    const piece = deflated.subarray(start, start + BINARY_BYTES_PER_LINE);
    // The letters, A to Z and then a to z, follow the ten digits.
    let line = BASE_85[9 + piece.length];
    for (let at = 0; at < piece.length; at += 4) {
      const word = [0, 1, 2, 3].reduce((sum, byte) => sum * 256 + (piece[at + byte] ?? 0), 0);
      for (let power = 4; power >= 0; power--) line += BASE_85[Math.floor(word / 85 ** power) % 85];
    }
    lines.push(line);
  }
  lines.push("");
  return lines;
}
