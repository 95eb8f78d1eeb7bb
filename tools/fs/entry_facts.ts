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

function orMissing(look: () => Deno.FileInfo): Deno.FileInfo | undefined {
  try {
    return look();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** The entry itself, or undefined when there is none. */
export function lstat(path: string): Deno.FileInfo | undefined {
  return orMissing(() => Deno.lstatSync(path));
}

/** What the path leads to, or undefined when it leads nowhere. */
export function stat(path: string): Deno.FileInfo | undefined {
  return orMissing(() => Deno.statSync(path));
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
