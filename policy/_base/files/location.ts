import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { IS_MACOS, IS_WINDOWS } from "../system/platform.ts";
import { isMissing, ToolError } from "../errors.ts";

/** Windows and macOS treat names that differ only in case as one file by default. */
export const IGNORES_CASE: boolean = IS_WINDOWS || IS_MACOS;

const MAX_LINKS = 40;

/** Where a write to `path` would land: links are followed, also dangling ones, and the end may be missing. */
export function realLocation(path: string, linksFollowed = 0): string {
  try {
    return Deno.realPathSync(path);
  } catch (error) {
    if (!isMissing(error) || dirname(path) === path) throw error;
  }
  const entry = join(realLocation(dirname(path), linksFollowed), basename(path));
  let target: string;
  try {
    target = Deno.readLinkSync(entry);
  } catch {
    return entry;
  }
  if (linksFollowed >= MAX_LINKS) throw new ToolError("failed", `${path} is in a loop of symbolic links.`);
  // Not normalised: in a link's text, ".." applies after the links before it.
  return realLocation(isAbsolute(target) ? target : dirname(entry) + sep + target, linksFollowed + 1);
}

/** Where the folder entry `path` is. A link at the end stands for itself, and its name keeps its case. */
export function entryLocation(path: string): string {
  const entry = join(realLocation(dirname(path)), basename(path));
  if (!IS_WINDOWS) return entry;
  // A short name, such as SECRET~1.TXT, would get past a rule.
  const stored = asStored(entry);
  return stored.toLowerCase() === entry.toLowerCase() ? entry : stored;
}

/** An entry under the name that its folder lists, which may differ in case or stand behind a short name. */
export function asStored(entry: string): string {
  if (!IGNORES_CASE) return entry;
  const [folder, name] = [dirname(entry), basename(entry)];
  try {
    if (!Deno.lstatSync(entry).isSymlink) return join(folder, basename(Deno.realPathSync(entry)));
    const names = [...Deno.readDirSync(folder)].map((each) => each.name);
    const stored = names.find((each) => each.toLowerCase() === name.toLowerCase());
    return stored && !names.includes(name) ? join(folder, stored) : entry;
  } catch {
    return entry;
  }
}

/** Other programs' spellings of a drive as Windows spells it: those of Git Bash, WSL, Cygwin and file URLs. */
export function withDriveLetter(path: string): string {
  return path
    .replace(/^[\\/]{2}[?.][\\/]UNC[\\/]/i, "\\\\")
    .replace(/^(?:[\\/]{2}[?.][\\/]|\/)(?=[a-z]:(?:[\\/]|$))/i, "")
    .replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, "$1:/")
    .replace(/^[\\/]{2}(?:localhost|127\.0\.0\.1)[\\/]([a-z])\$(?:[\\/]|$)/i, "$1:/")
    .replace(/^([a-z]):(?:[\\/]|$)/i, (_, letter) => `${letter.toUpperCase()}:\\`);
}

/** Whether `path` is `folder` or lies below it, by whole segments. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  if (IGNORES_CASE) [path, folder] = [path.toLowerCase(), folder.toLowerCase()];
  return path.startsWith(folder) &&
    (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep));
}

/** The path with forward slashes, as globs and replies spell it. */
export function slashed(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}

/** `path` below `folder` with forward slashes, "." for the folder itself, or undefined when it is outside. */
export function below(path: string, folder: string): string | undefined {
  if (!isWithin(path, folder)) return undefined;
  return slashed(path.slice(folder.length + (folder.endsWith(sep) ? 0 : 1))) || ".";
}
