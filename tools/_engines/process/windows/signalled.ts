import { once } from "#base/async/once.ts";
import { type Handle, kernel32, lastError } from "#base/system/win32.ts";

const INFINITE = 0xffff_ffff;
const WT_EXECUTEONLYONCE = 8;

const waiting = new Map<bigint, () => void>();
let lastKey = 0n;

const callback = once(() =>
  new Deno.UnsafeCallback({ parameters: ["usize", "u8"], result: "void" }, (key) => waiting.get(key)?.())
);

/**
 * Resolves when a process has exited or an event is set. Windows does the waiting. Deno would use one of its
 * own threads, of which it has four for each core, so a few silent programs would stop all its input and output.
 */
export async function signalled(handle: Handle): Promise<void> {
  const key = ++lastKey;
  const wait = new BigInt64Array(1);
  const { RegisterWaitForSingleObject, UnregisterWait } = kernel32();
  if (!RegisterWaitForSingleObject(wait, handle, callback().pointer, key, INFINITE, WT_EXECUTEONLYONCE)) {
    throw lastError("RegisterWaitForSingleObject");
  }
  callback().ref();
  await new Promise<void>((resolve) => waiting.set(key, resolve));
  waiting.delete(key);
  callback().unref();
  UnregisterWait(wait[0]);
}
