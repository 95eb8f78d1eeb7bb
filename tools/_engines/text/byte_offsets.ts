import { ToolError } from "#base/errors.ts";
import { type Encoding, UTF8, UTF8_KEEPING_BYTES } from "./encoding.ts";
import { utf8Length } from "./escaped_bytes.ts";

const REPLACEMENT = 0xfffd;

/**
 * Maps rising offsets in a text to offsets in the bytes that it was decoded from. It follows the bytes instead
 * of encoding the text again, because legacy encodings have several spellings of some characters.
 */
export function byteOffsets(bytes: Uint8Array, text: string, encoding: Encoding): (offset: number) => number {
  // No encoding gives more units than it has bytes, so here every byte is one unit.
  if (bytes.length === text.length) return (offset) => offset;
  const lengthAt = lengthFinder(bytes, encoding);
  let [unit, byte] = [0, 0];
  return (offset) => {
    while (unit < offset) {
      const code = text.codePointAt(unit)!;
      unit += code > 0xffff ? 2 : 1;
      byte += code < 0x80 ? encoding.unit : lengthAt(code, byte);
    }
    if (unit > offset) {
      throw new ToolError("encoding", "The edit would leave half a character (a lone surrogate).");
    }
    return byte;
  };
}

/** Gives the number of bytes from which a character at a byte offset was decoded. */
function lengthFinder(bytes: Uint8Array, encoding: Encoding): (code: number, at: number) => number {
  if (encoding.unit > 1) return (code) => code > 0xffff ? 4 : encoding.unit;
  if (encoding === UTF8_KEEPING_BYTES) {
    return (code) => code >> 8 === 0xdc ? 1 : utf8Length(code);
  }
  const decodesTo = (code: number, at: number, length: number): boolean =>
    at + length <= bytes.length &&
    encoding.decode(bytes.subarray(at, at + length)) === String.fromCodePoint(code);
  const spellings = new Map<number, Uint8Array>();
  return (code, at) => {
    if (encoding === UTF8 && code !== REPLACEMENT) return utf8Length(code);
    // An invalid sequence ends before the next ASCII byte at the latest.
    if (encoding === UTF8 && !(bytes[at + 1] >= 0x80)) return 1;
    const known = spellings.get(code);
    if (known?.every((byte, index) => bytes[at + index] === byte)) return known.length;
    const length = [4, 3, 2, 1].find((length) => decodesTo(code, at, length));
    // Big5 has four pairs of bytes that decode to a letter and its accent. Each of the two counts as one byte.
    if (length === undefined) return 1;
    if (code !== REPLACEMENT) spellings.set(code, bytes.subarray(at, at + length));
    return length;
  };
}
