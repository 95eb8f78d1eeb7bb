// On Windows a file has attributes beside its mode, and one that a program holds open cannot be replaced.
// Elsewhere these functions find nothing to do.
import { systemCode, ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { sleep } from "#base/async/waiting.ts";
import {
  GENERIC_READ,
  GENERIC_WRITE,
  INVALID_HANDLE,
  kernel32,
  OPEN_EXISTING,
  wide,
} from "#base/system/win32.ts";

/** Hidden, system and not indexed. Read-only is part of the mode. */
const KEPT_ATTRIBUTES = 0x2006;
const DELETE = 0x1_0000;
const SHARE_ALL = 7;
const SHARE_ALL_BUT_WRITING = 5;
const ERROR_SHARING_VIOLATION = 32;
/** Indexers and antivirus programs let go within this time. An editor never does. */
const PATIENCE_MS = 1000;
const RETRY_MS = 25;

/** Files that looked free, and yet could not be replaced. Some volumes refuse that of any open file. */
const notReplaced = new Set<string>();

/** With this prefix a path may be longer than 260 characters. */
function widePath(path: string): Uint16Array<ArrayBuffer> {
  return wide(path.startsWith("\\\\") ? `\\\\?\\UNC${path.slice(1)}` : `\\\\?\\${path}`);
}

/** The attributes that a new copy of the file would lack, if it has any. */
export function attributesOf(path: string): number | undefined {
  const all = IS_WINDOWS ? kernel32().GetFileAttributesW(widePath(path)) : 0;
  return Math.max(all, 0) & KEPT_ATTRIBUTES || undefined;
}

export function addAttributes(path: string, attributes: number | undefined): void {
  if (!IS_WINDOWS || !attributes) return;
  const { GetFileAttributesW, SetFileAttributesW } = kernel32();
  SetFileAttributesW(widePath(path), GetFileAttributesW(widePath(path)) | attributes);
}

function isKeptOut(path: string, access: number, sharing: number): boolean {
  const { CloseHandle, CreateFileW, GetLastError } = kernel32();
  const handle = CreateFileW(widePath(path), access >>> 0, sharing, null, OPEN_EXISTING, 0, 0n);
  if (handle === INVALID_HANDLE) return GetLastError() === ERROR_SHARING_VIOLATION;
  CloseHandle(handle);
  return false;
}

/** Whether another program has the file open for writing. */
export function isHeldForWriting(path: string): boolean {
  return IS_WINDOWS && isKeptOut(path, GENERIC_READ, SHARE_ALL_BUT_WRITING);
}

class InUse extends ToolError {
  constructor(readonly path: string, shown = path) {
    super("conflict", `${shown} is in use by another program.`, "Close it there, and try again.");
  }
}

/**
 * Those of the files that stay open in another program after a short wait, and so must be rewritten in place.
 * Throws if that program lets nobody write.
 */
export async function heldOpen(paths: string[], show: (path: string) => string): Promise<Set<string>> {
  let held = IS_WINDOWS ? paths : [];
  // Sharing nothing finds every holder, but would fail a program that opens the file in that moment.
  const sharing = held.filter((path) => notReplaced.delete(path)).length > 0 ? 0 : SHARE_ALL;
  const deadline = performance.now() + PATIENCE_MS;
  while (
    (held = held.filter((path) => isKeptOut(path, DELETE, sharing))).length > 0 &&
    performance.now() < deadline
  ) {
    await sleep(RETRY_MS);
  }
  const locked = held.find((path) => isKeptOut(path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL));
  if (locked) throw new InUse(locked, show(locked));
  return new Set(held);
}

/** Renames or removes the entry at `path`, and tries again for a moment while another program has it open. */
export async function whenFree(path: string, act: () => void): Promise<void> {
  if (!IS_WINDOWS) return act();
  for (const deadline = performance.now() + PATIENCE_MS;; await sleep(RETRY_MS)) {
    try {
      return act();
    } catch (error) {
      // Windows also says "access denied" of an open file, and of a folder that holds one.
      const isBusy = systemCode(error) === "EBUSY";
      if (!isBusy && !(error instanceof Deno.errors.PermissionDenied)) throw error;
      if (performance.now() < deadline) continue;
      if (isBusy || isKeptOut(path, DELETE, 0)) throw new InUse(path);
      const next = "A file in it may be in use by another program. Otherwise, check its permissions.";
      throw new ToolError("failed", `Windows denies access to ${path}.`, next);
    }
  }
}

/** Renames `temp` over the file. */
export async function replace(path: string, temp: string): Promise<void> {
  try {
    await whenFree(path, () => Deno.renameSync(temp, path));
  } catch (error) {
    if (error instanceof InUse) notReplaced.add(path);
    throw error;
  }
}

/** Whether a change that failed so would now rewrite the file in place, if it were planned again. */
export function mayRewriteInstead(error: unknown): boolean {
  return error instanceof InUse && notReplaced.has(error.path);
}
