import { Buffer } from "node:buffer";
import type { CDPSession } from "playwright-core";
import { ignore } from "./tab.ts";

const CHUNK_BYTES = 1024 * 1024;

/** The content of a stream that the browser has handed out. It is closed however the reading ends. */
export async function* streamOf(channel: CDPSession, handle: string): AsyncGenerator<Uint8Array> {
  try {
    while (true) {
      const { data, base64Encoded, eof } = await channel.send("IO.read", { handle, size: CHUNK_BYTES });
      yield Buffer.from(data, base64Encoded ? "base64" : "utf8");
      if (eof) return;
    }
  } finally {
    channel.send("IO.close", { handle }).catch(ignore);
  }
}
