// Bytes that are not UTF-8 travel in a string as the lone surrogates U+DC80 to U+DCFF, as they do in Python.
import { utf8 } from "#base/text/strings.ts";

const ESCAPE_BASE = 0xdc00;
/** With the `u` flag, the second half of a whole character does not match. */
const ESCAPED = /[\udc80-\udcff]/u;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function holdsEscapedBytes(text: string): boolean {
  return !text.isWellFormed() && ESCAPED.test(text);
}

/** The length of the valid UTF-8 sequence at this offset, or 0. */
function sequenceLength(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // These bounds on the second byte rule out overlong forms, surrogates and what lies beyond U+10FFFF.
  const least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (!(bytes[at + 1] >= least && bytes[at + 1] <= most)) return 0;
  for (let next = 2; next < length; next++) if ((bytes[at + next] & 0xc0) !== 0x80) return 0;
  return length;
}

/** The offset of the first byte that is not valid UTF-8, or -1. */
export function firstNonUtf8Offset(bytes: Uint8Array): number {
  for (let at = 0, length; at < bytes.length; at += length) {
    if ((length = sequenceLength(bytes, at)) === 0) return at;
  }
  return -1;
}

/** Reads UTF-8, and keeps every other byte as an escape. */
export function decodeKeepingBytes(bytes: Uint8Array): string {
  if (firstNonUtf8Offset(bytes) < 0) return decoder.decode(bytes);
  const pieces: string[] = [];
  const units: number[] = [];
  for (let at = 0; at < bytes.length;) {
    const length = sequenceLength(bytes, at);
    let code = length === 0 ? ESCAPE_BASE + bytes[at] : length === 1 ? bytes[at] : bytes[at] & 0x7f >> length;
    for (let next = 1; next < length; next++) code = code << 6 | bytes[at + next] & 0x3f;
    at += length || 1;
    if (units.push(code) === 8192) pieces.push(String.fromCodePoint(...units.splice(0)));
  }
  return pieces.join("") + String.fromCodePoint(...units);
}

/** The very bytes that `decodeKeepingBytes` read. */
export function encodeKeptBytes(text: string): Uint8Array {
  const bytes = utf8(text);
  if (text.isWellFormed()) return bytes;
  // The encoder has written three bytes for each escape. They shrink to one, in place.
  let [read, written] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at)!;
    if (code > 0xffff) at++;
    if (code >= ESCAPE_BASE + 0x80 && code <= ESCAPE_BASE + 0xff) {
      bytes[written++] = code - ESCAPE_BASE;
      read += 3;
    } else for (let left = utf8Length(code); left > 0; left--) bytes[written++] = bytes[read++];
  }
  return bytes.subarray(0, written);
}

export function utf8Length(codePoint: number): number {
  return codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
}

/** For a reader: each byte that `decodeKeepingBytes` kept becomes text such as `\xD6`. */
export function withBytesSpelled(text: string): string {
  return text.replace(
    /[\udc80-\udcff]/gu,
    (unit) => `\\x${(unit.charCodeAt(0) - ESCAPE_BASE).toString(16).toUpperCase()}`,
  );
}
