import { Buffer } from "node:buffer";

const START_OF_SCAN = 0xda;
const END_OF_IMAGE = Buffer.from([0xff, 0xd9]);

/** Whether a PNG or JPEG file lacks its end. The decoder does not say so, and leaves the missing rows blank. */
export function isCutShort(bytes: Uint8Array, format: string): boolean {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (format === "PNG") return file.lastIndexOf("IEND") < 0;
  if (format !== "JPEG") return false;
  // The segments before the scan are skipped, since one may hold a thumbnail with an end of its own.
  let at = 2;
  while (at + 4 <= file.length && file[at] === 0xff && file[at + 1] !== START_OF_SCAN) {
    at += file[at + 1] === 0xff ? 1 : 2 + file.readUInt16BE(at + 2);
  }
  return !file.includes(END_OF_IMAGE, at);
}
