// Writes that must survive a power cut.
import { dirname } from "node:path";
import { systemCode } from "../errors.ts";
import { removeIfThere } from "./entries.ts";
import { IS_WINDOWS } from "../system/platform.ts";
import { utf8 } from "../text/strings.ts";

const READER_PATIENCE_MS = 1000;

export function writeFully(file: Deno.FsFile, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) written += file.writeSync(bytes.subarray(written));
}

/** Waits until the folder's names are on the disk. Windows cannot open a folder for this, and logs names itself. */
export function flushFolder(folder: string): void {
  if (IS_WINDOWS) return;
  using handle = Deno.openSync(folder);
  try {
    handle.syncSync();
  } catch (error) {
    // Some network and shared volumes cannot flush a folder.
    if (!/os error (22|45|95)\)/.test(String(error))) throw error;
  }
}

/** Writes over a private file that always has this length. Emptying it first would make ext4 write it out at once. */
export function overwriteText(path: string, text: string): void {
  using file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
  writeFully(file, utf8(text));
}

/** Replaces a private file in one step, and makes its folder if need be. Readers see the old text or the new. */
export function replaceText(path: string, text: string, { flush = true } = {}): void {
  const draft = `${path}.${Deno.pid}.new`;
  Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    using file = Deno.openSync(draft, { create: true, truncate: true, write: true, mode: 0o600 });
    writeFully(file, utf8(text));
    if (flush) file.syncDataSync();
  } catch (error) {
    removeIfThere(draft);
    throw error;
  }
  renameOver(draft, path);
  if (flush) flushFolder(dirname(path));
}

/** Windows refuses to replace a file while another of our processes reads it, which takes only a moment. */
function renameOver(draft: string, path: string): void {
  for (const deadline = performance.now() + READER_PATIENCE_MS;;) {
    try {
      return Deno.renameSync(draft, path);
    } catch (error) {
      const isBeingRead = error instanceof Deno.errors.PermissionDenied || systemCode(error) === "EBUSY";
      if (!IS_WINDOWS || !isBeingRead || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
