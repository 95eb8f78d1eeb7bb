import { basename, dirname, join } from "node:path";
import { lstat } from "#base/files/entries.ts";
import type { PathPolicy } from "./paths.ts";

const CHARACTER_NAMES: Record<string, string> = {
  " ": "a space",
  "\t": "a tab",
  "\r": "a carriage return",
  "\u00a0": "a no-break space",
  "\u00ad": "a soft hyphen",
  "\u200b": "a zero-width space",
  "\u202f": "a narrow no-break space",
  "\u3000": "an ideographic space",
  "\ufeff": "a byte order mark",
};

/** The text with one spelling for all that looks the same: accents, spaces, dashes, quotes and invisible marks. */
export function foldLookAlikes(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text;
  return text.normalize()
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/\p{Zs}/gu, " ")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "");
}

/** "U+00A0 (a no-break space)". */
export function nameCharacter(char: string): string {
  const code = `U+${char.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  const name = CHARACTER_NAMES[char] ??
    (/\p{M}/u.test(char)
      ? "a combining mark"
      : /[\p{Z}\p{C}\p{Default_Ignorable_Code_Point}]/u.test(char)
      ? "invisible"
      : char);
  return `${code} (${name})`;
}

/** The text as a JSON string in which whatever could be mistaken is an escape, ready to be passed back. */
export function spellOut(text: string): string {
  return JSON.stringify(text).replace(
    /(?! )[\p{Z}\p{C}\p{M}\p{Pi}\p{Pf}\u2010-\u2015\u2212\u1100-\u11ff]/gu,
    (char) => char.split("").map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join(""),
  );
}

/** A folder's names by what `fold` makes of them. A folder that cannot be read has none. */
export function namesByLook(folder: string, fold: (name: string) => string): Map<string, string[]> {
  try {
    return Map.groupBy(Array.from(Deno.readDirSync(folder), ({ name }) => name), fold);
  } catch {
    return new Map();
  }
}

/** The path itself if it exists, else the only one that looks like it. */
function existingLookAlike(path: string): string | undefined {
  if (lstat(path)) return path;
  const folder = dirname(path) === path ? undefined : existingLookAlike(dirname(path));
  if (folder === undefined) return undefined;
  if (lstat(join(folder, basename(path)))) return join(folder, basename(path));
  const fold = (name: string): string => foldLookAlikes(name).trim().toLowerCase();
  const names = namesByLook(folder, fold).get(fold(basename(path)));
  return names?.length === 1 ? join(folder, names[0]) : undefined;
}

/** For a path that does not exist, a sentence that names the only one that looks like it. */
export function describeLookAlike(path: string, paths: PathPolicy): string | undefined {
  try {
    const found = existingLookAlike(path);
    if (found === undefined || found === path) return undefined;
    paths.check(found, "read");
    const [theirs, ours] = [found, path].map((each) => [...each]);
    const at = theirs.findIndex((char, index) => char !== ours[index]);
    const cause = found.normalize() === path.normalize()
      ? `it is stored in Unicode's form ${found === found.normalize() ? "NFC" : "NFD"}`
      : found.toLowerCase() === path.toLowerCase()
      ? "its letter case differs"
      : at < 0
      ? "it is shorter"
      : `it has ${nameCharacter(theirs[at])}`;
    return `${spellOut(paths.show(found))} exists and looks the same, but ${cause}.`;
  } catch {
    // A denied path is never named, and a hint must not replace the error that it explains.
    return undefined;
  }
}

/** Says so if a path that is about to be made, or the first new folder above it, looks just like one that exists. */
export function describeTwin(path: string, paths: PathPolicy): string | undefined {
  while (dirname(path) !== path && !lstat(dirname(path))) path = dirname(path);
  const lookAlike = describeLookAlike(path, paths);
  return lookAlike && `${paths.show(path)} is new, although ${lookAlike}`;
}
