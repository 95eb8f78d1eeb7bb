import { lstat, stat } from "#base/files/entries.ts";
import { formatBytes } from "#base/text/strings.ts";
import type { View } from "../../tool.ts";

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

export function kindOf(info: { isFile: boolean; isDirectory: boolean }): EntryKind {
  return info.isFile ? "file" : info.isDirectory ? "directory" : "other";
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
