import { utf8 } from "../../policy/_base/text.ts";

type Channel = "stdout" | "stderr";

/** Writes all of it. Returns false once the reader has gone, which is no error. */
export function writeAll(channel: Channel, chunk: string | Uint8Array): boolean {
  const bytes = typeof chunk === "string" ? utf8(chunk) : chunk;
  for (let written = 0; written < bytes.length;) {
    try {
      written += Deno[channel].writeSync(bytes.subarray(written));
    } catch (error) {
      if (error instanceof Deno.errors.BrokenPipe || error instanceof Deno.errors.ConnectionReset) {
        return false;
      }
      if (!(error instanceof Deno.errors.WouldBlock)) throw error;
      // A parent may hand us a non-blocking pipe; wait for its reader without spinning.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return true;
}

function asLines(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

export function print(text: string): void {
  writeAll("stdout", asLines(text));
}

export function printError(text: string): void {
  writeAll("stderr", asLines(text));
}
