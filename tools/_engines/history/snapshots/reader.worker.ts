// Reads and compresses batches of files on a second core, for a project's first snapshot.
import { hashBytes } from "../../transaction/mod.ts";
import { frameOf, joinBytes, startOf, startsAsDatabase } from "./frames.ts";
import type { Batch, ReadBatch } from "./second_reader.ts";

const port = self as unknown as Worker;

port.onmessage = ({ data: files }: MessageEvent<Batch>) => {
  const frames: Uint8Array[] = [];
  const found = files.map(([path, size]) => {
    const bytes = startOf(path, size);
    // A database is read together with its other files, which the main thread sees to.
    if (!bytes || startsAsDatabase(bytes)) return undefined;
    frames.push(frameOf(bytes));
    return { hash: hashBytes(bytes), size: bytes.length, frameSize: frames.at(-1)!.length };
  });
  const read: ReadBatch = { found, frames: joinBytes(frames) };
  port.postMessage(read, [read.frames.buffer]);
};
