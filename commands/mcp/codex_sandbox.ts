import { isWithin, realLocation } from "#base/files/location.ts";
import { localFolders } from "./client_facts.ts";

/** Codex has no roots. A server that declares this gets the state of Codex's sandbox with every call. */
export const SANDBOX_CAPABILITY = { "codex/sandbox-state-meta": {} };
export const SANDBOX_STATE_KEY = "codex/sandbox-state";

/** What Codex lets its own tools do. */
export interface CodexSandbox {
  /** The folder in which it is working. */
  folder: string | undefined;
  /** The other folders that it may write, as from `--add-dir`. */
  addedFolders: string[];
  isReadOnly: boolean;
}

interface SandboxEntry {
  access?: string;
  path?: { path?: string; value?: { kind?: string } };
}

const TEMPORARY_KINDS = ["slash_tmp", "tmpdir"];

export function readCodexSandbox(state: unknown): CodexSandbox {
  const { sandboxCwd, permissionProfile } = Object(state);
  const [folder] = localFolders([sandboxCwd]).map(realLocation);
  const { type, entries } = Object(Object(permissionProfile).file_system);
  if (type !== "restricted" || !Array.isArray(entries)) {
    return { folder, addedFolders: [], isReadOnly: false };
  }
  const writable = entries.flatMap((entry: SandboxEntry | null) =>
    entry?.access === "write" && entry.path || []
  );
  const folders = localFolders(writable.map(({ path }) => path)).map(realLocation);
  // An entry without a path stands for a kind of place, such as the project's folders.
  const mayWriteProject =
    writable.some(({ value }) => value && !TEMPORARY_KINDS.includes(value.kind ?? "")) ||
    folders.some((each) => folder === undefined || isWithin(folder, each));
  return { folder, addedFolders: folders.filter((each) => each !== folder), isReadOnly: !mayWriteProject };
}
