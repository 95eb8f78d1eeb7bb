import { basename, dirname } from "node:path";
import { advice } from "../advice.ts";
import { isMissing, ToolError } from "../errors.ts";
import { cString, libc } from "../system/libc.ts";
import { IS_LINUX, USER_ID } from "../system/platform.ts";

/** Deno lists a name that is not UTF-8 with U+FFFD in it, and by that name the entry cannot be reached. */
export class UnreachableName extends ToolError {
  constructor(path: string) {
    const next = "Rename it first, with a program such as convmv.";
    super("encoding", `The name of ${path} is not valid UTF-8, so it cannot be reached.`, next);
  }
}

function orMissing(path: string, look: (path: string) => Deno.FileInfo): Deno.FileInfo | undefined {
  try {
    return look(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  if (!path.includes("\ufffd") || !stat(dirname(path))?.isDirectory) return undefined;
  const isListed = [...Deno.readDirSync(dirname(path))].some(({ name }) => name === basename(path));
  // A dangling link is listed too, but it can be looked at.
  if (isListed && (look === Deno.lstatSync || !lstat(path))) throw new UnreachableName(path);
  return undefined;
}

/** The entry itself, or undefined when there is none. */
export function lstat(path: string): Deno.FileInfo | undefined {
  return orMissing(path, Deno.lstatSync);
}

/** What the path leads to, or undefined when it leads nowhere. */
export function stat(path: string): Deno.FileInfo | undefined {
  return orMissing(path, Deno.statSync);
}

/** Tells a file from its later versions, without reading it. */
export function versionStamp({ ino, size, mtime }: Deno.FileInfo): string {
  return `${ino} ${size} ${mtime?.getTime()}`;
}

/** Loading the C library takes about as long as this many errors. */
let probesBeforeLibrary = 300;

/**
 * A quick first test for a path that seldom exists; true promises nothing. Deno reports a missing file by an error,
 * which takes ten times as long as the look itself.
 */
export function mayExist(path: string): boolean {
  return !IS_LINUX || probesBeforeLibrary-- > 0 || libc().access(cString(path), 0) === 0;
}

/** Whether a folder's mode keeps us from adding and removing names in it. */
export function isReadOnlyFolder({ uid, mode }: Deno.FileInfo): boolean {
  // Windows has no user id, and root is never kept out.
  return !!USER_ID && !(mode! & (uid === USER_ID ? 0o200 : 0o022));
}

/** "a folder", "a FIFO" and so on, for messages. */
export function nameOfKind(info: Deno.FileInfo): string {
  if (info.isFile) return "a file";
  if (info.isDirectory) return "a folder";
  if (info.isSymlink) return "a symbolic link";
  return info.isFifo ? "a FIFO" : info.isSocket ? "a socket" : "a device";
}

/** Checked before opening, because opening a FIFO would wait for ever. */
export function requireFile(info: Deno.FileInfo | undefined, shown: string): Deno.FileInfo {
  if (!info) {
    const next = advice`Check the path, or find it with ${{ tool: "fs_list" }}.`;
    throw new ToolError("not_found", `${shown} does not exist.`, next);
  }
  if (info.isFile) return info;
  const next = info.isDirectory ? advice`Use ${{ tool: "fs_list" }} for a folder.` : undefined;
  throw new ToolError("unsupported", `${shown} is ${nameOfKind(info)}, not a regular file.`, next);
}

/** The names in a folder, or none if there is no such folder. */
export function namesIn(folder: string): string[] {
  const names: string[] = [];
  try {
    for (const { name } of Deno.readDirSync(folder)) names.push(name);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  return names;
}

export function removeIfThere(path: string, recursive = false): void {
  try {
    Deno.removeSync(path, { recursive });
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** What a file of ours holds, or undefined if it is gone or a power cut has left it unreadable. */
export function readJson<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(Deno.readTextFileSync(path));
  } catch (error) {
    if (!isMissing(error) && !(error instanceof SyntaxError)) throw error;
  }
}
