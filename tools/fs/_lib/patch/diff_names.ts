import { basename } from "node:path";
import { slashed } from "#base/files/location.ts";
import { decodeKeepingBytes, encodeKeptBytes } from "../../../_engines/text/mod.ts";
import type { FilePatch } from "./model.ts";

const QUOTED = /^"((?:[^"\\]|\\.)*)"/;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };
const BACKUP = /(\.orig|\.bak|\.old|~)$/;

/** A name as diffs write it: in C quotes with octal UTF-8 if it is unusual, and perhaps followed by a time. */
export function unquoted(text: string): string {
  const inner = text.match(QUOTED)?.[1];
  if (inner === undefined) return slashed(text.replace(/\t.*| +\d{4}-\d\d-\d\d \d\d:\d\d.*| +$/s, ""));
  const bytes = [...inner.matchAll(/\\([0-7]{1,3})|\\(.)|[^\\]+/gs)].flatMap(([plain, octal, escaped]) =>
    octal ? parseInt(octal, 8) : [...encodeKeptBytes(escaped ? ESCAPES[escaped] ?? escaped : plain)]
  );
  return slashed(decodeKeepingBytes(new Uint8Array(bytes)));
}

/** The name in a `---` or `+++` line. `diff -N` marks a missing file by the time zero instead of /dev/null. */
export function headerName(line: string): string | undefined {
  const name = unquoted(line.slice(4));
  const [, day, time, zone] =
    line.match(/\t(19(?:70-01-01|69-12-31)) (\d\d:\d\d:\d\d)(?:\.0+)? ([-+]\d{4})$/) ?? [];
  return name === "/dev/null" || Date.parse(`${day}T${time}${zone}`) === 0 ? undefined : name;
}

function withoutTop(name: string): string {
  return name.slice(name.indexOf("/") + 1);
}

/** The path in a `diff --git` line whose two names are the same file. */
export function gitLinePath(line: string): string {
  const names = line.slice("diff --git ".length);
  const quoted = names.match(QUOTED)?.[0];
  const middle = Math.floor(names.length / 2);
  const [old, fresh] = quoted
    ? [quoted, names.slice(quoted.length + 1)]
    : [names.slice(0, middle), names.slice(middle + 1)];
  if (old !== fresh && withoutTop(old) !== withoutTop(fresh)) {
    return withoutTop(unquoted(names.split(/ (?="?b\/)/)[0]));
  }
  return old === fresh ? unquoted(old) : withoutTop(unquoted(old));
}

/** Which file the two header lines of a diff without git's headers mean. */
export function plainDiffPaths(
  oldLine: string,
  newLine: string,
): Pick<FilePatch, "from" | "to" | "alternatives" | "oldTree"> {
  const [old, fresh] = [oldLine, newLine].map((line) => unquoted(line.slice(4)).replace(/^(\.\/)+/, ""));
  const [hasOld, hasNew] = [oldLine, newLine].map((line) => headerName(line) !== undefined);
  const comparesTrees = old !== fresh && old.includes("/") && fresh.includes("/") &&
    withoutTop(old) === withoutTop(fresh);
  // `diff -N` names even a missing file on both sides.
  const [name, other = name] = [old, fresh].filter((each) => each !== "/dev/null");
  const hasPrefix = comparesTrees ||
    (name === other && old !== fresh && name.startsWith(hasOld ? "a/" : "b/"));
  // The file itself goes before its copy, as in `diff -u f.orig f` and `diff -ru ../old .`.
  const isCopy = BACKUP.test(old) || old.endsWith(`/${fresh}`) ||
    (!hasOld && basename(old) !== basename(fresh));
  const names = hasPrefix ? [withoutTop(name), name] : isCopy ? [other, name] : [name, other];
  return {
    from: hasOld ? names[0] : undefined,
    to: hasNew ? names[0] : undefined,
    alternatives: hasOld ? names : undefined,
    oldTree: comparesTrees ? old.slice(0, old.indexOf("/")) : undefined,
  };
}
