import { basename, dirname } from "node:path";
import { isMissing, ToolError } from "../../policy/errors.ts";
import { formatBytes } from "../text.ts";
import type { View } from "../tool.ts";

export type EntryKind = "file" | "directory" | "other";

export type EntryFacts =
  & { link_target?: string }
  & ({ exists: false } | {
    exists: true;
    kind: EntryKind;
    size_bytes: number;
    modified: number;
    created: number;
    mode?: string;
  });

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

/** Whether a folder's mode keeps us from adding and removing names in it. */
export function isReadOnlyFolder({ uid, mode }: Deno.FileInfo): boolean {
  // Windows has no user id, and root is never kept out.
  return !!Deno.uid() && !(mode! & (uid === Deno.uid() ? 0o200 : 0o022));
}

export function kindOf(info: { isFile: boolean; isDirectory: boolean }): EntryKind {
  return info.isFile ? "file" : info.isDirectory ? "directory" : "other";
}

/** "a folder", "a FIFO" and so on, for messages. */
export function nameOfKind(info: Deno.FileInfo): string {
  if (info.isFile) return "a file";
  if (info.isDirectory) return "a folder";
  if (info.isSymlink) return "a symbolic link";
  return info.isFifo ? "a FIFO" : info.isSocket ? "a socket" : "a device";
}

export function describeEntry(path: string): EntryFacts {
  const link = lstat(path)?.isSymlink && { link_target: Deno.readLinkSync(path) };
  const info = stat(path);
  if (!info) return { exists: false, ...link };
  const seconds = (time: Date | null): number => (time?.getTime() ?? 0) / 1000;
  return {
    exists: true,
    kind: kindOf(info),
    size_bytes: info.size,
    modified: seconds(info.mtime),
    created: seconds(info.birthtime ?? info.ctime),
    ...(info.mode && { mode: (info.mode & 0o7777).toString(8).padStart(4, "0") }),
    ...link,
  };
}

export function renderEntry(entry: EntryFacts & { path: string }, view: View): string {
  const name = view.path(entry.path) + (entry.link_target ? ` -> ${entry.link_target}` : "");
  if (!entry.exists) return `${name}: does not exist`;
  const size = entry.kind === "file" && formatBytes(entry.size_bytes);
  const modified = `modified ${new Date(entry.modified * 1000).toISOString()}`;
  return `${name}: ${
    [entry.kind, size, entry.mode && `mode ${entry.mode}`, modified].filter(Boolean).join(", ")
  }`;
}

/** Checked before opening, because opening a FIFO would wait for ever. */
export function requireFile(info: Deno.FileInfo | undefined, shown: string): Deno.FileInfo {
  if (!info) {
    throw new ToolError("not_found", `${shown} does not exist.`, "Check the path, or find it with fs_list.");
  }
  if (info.isFile) return info;
  const next = info.isDirectory ? "Use fs_list for a folder." : undefined;
  throw new ToolError("unsupported", `${shown} is ${nameOfKind(info)}, not a regular file.`, next);
}
