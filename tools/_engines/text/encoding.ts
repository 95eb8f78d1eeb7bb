import { ToolError } from "#base/errors.ts";
import { utf8 } from "#base/text/strings.ts";
import { decodeKeepingBytes, encodeKeptBytes, firstNonUtf8Offset } from "./escaped_bytes.ts";

/** A text encoding. None of its methods treats a BOM specially. */
export interface Encoding {
  name: string;
  /** Bytes in a code unit: 2 for UTF-16, 4 for UTF-32, else 1. */
  unit: number;
  /** Invalid bytes become U+FFFD. */
  decode(bytes: Uint8Array): string;
  /** As `decode`, for bytes that come in pieces. */
  decoder(): (piece: Uint8Array, isLast: boolean) => string;
  /** A character that the encoding lacks becomes another one; `encodeExactly` refuses instead. */
  encode(text: string): Uint8Array;
}

/** How a file holds its text. */
export interface TextForm {
  encoding: Encoding;
  bom: Uint8Array;
}

const utf8Decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const NO_BOM = new Uint8Array();

export const UTF8: Encoding = {
  name: "utf-8",
  unit: 1,
  decode: (bytes) => utf8Decoder.decode(bytes),
  decoder() {
    let streaming: TextDecoder | undefined;
    return (piece, isLast) => {
      if (isLast && !streaming) return utf8Decoder.decode(piece);
      return (streaming ??= new TextDecoder("utf-8", { ignoreBOM: true })).decode(piece, { stream: !isLast });
    };
  },
  encode: utf8,
};

/** For text that is matched and written byte for byte, whatever its encoding is. */
export const UTF8_KEEPING_BYTES: Encoding = { ...UTF8, decode: decodeKeepingBytes, encode: encodeKeptBytes };

/** UTF-32 comes first, as its little-endian BOM begins like UTF-16's. */
const BOMS: [string, number[]][] = [
  ["utf-8", [0xef, 0xbb, 0xbf]],
  ["utf-32le", [0xff, 0xfe, 0, 0]],
  ["utf-32be", [0, 0, 0xfe, 0xff]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
];

/** Python's names for the encodings that start a new file with a BOM. */
const WRITES_BOM = new Map([["utf8sig", "utf-8"], ["utf16", "utf-16le"], ["utf32", "utf-32le"]]);
/** The last one is no codec, but iconv-lite finds it in the prototype of its table. */
const NOT_FOR_FILES = /^(hex|base64|binary|cesu8|utf7.*|unicode11utf7|ucs[24]|constructor)$/;

const ENCODING_ADVICE =
  "In the argument or the encodings setting, use a name such as utf-8, gbk, gb18030, big5, shift_jis, utf-16le or windows-1252.";

/** A name without the case and punctuation in which its spellings differ. */
export function encodingKey(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, "");
}

/** The Encoding Standard's name for what a label such as "x-sjis" means on the web. */
export function webNameOf(label: string): string | undefined {
  try {
    return new TextDecoder(label.replaceAll("_", "-")).encoding;
  } catch {
    return undefined;
  }
}

/** The one meaning that an encoding's name has in every tool. */
export async function encodingNamed(given: string): Promise<Encoding> {
  if (given === "utf-8") return UTF8;
  const name = WRITES_BOM.get(encodingKey(given)) ?? given.toLowerCase();
  const key = encodingKey(name);
  if (key === "utf8" || key === "u8") return UTF8;
  const { default: iconv } = await import("iconv-lite");
  const { Buffer } = await import("node:buffer");
  const known: boolean = !NOT_FOR_FILES.test(key) && iconv.encodingExists(key);
  if (!known) {
    const webName = webNameOf(name);
    if (webName && webName !== name) return encodingNamed(webName);
    throw new ToolError("invalid_arguments", `Unknown encoding "${given}".`, ENCODING_ADVICE);
  }
  const view = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return {
    name,
    unit: key.startsWith("utf16") ? 2 : key.startsWith("utf32") ? 4 : 1,
    decode: (bytes) => iconv.decode(view(bytes), key, { stripBOM: false }),
    decoder() {
      const decoder = iconv.getDecoder(key as "utf8", { stripBOM: false });
      return (piece, isLast) => decoder.write(view(piece.slice())) + (isLast && decoder.end() || "");
    },
    encode: (text) => new Uint8Array(iconv.encode(text, key)),
  };
}

/** The form of a file that starts with these bytes: by its BOM, else the named encoding. */
export async function formOf(start: Uint8Array, named: string): Promise<TextForm> {
  const encoding = await encodingNamed(named);
  const [name, bom] = BOMS.find(([, bytes]) => bytes.every((byte, at) => start[at] === byte)) ?? [];
  return name
    ? { encoding: await encodingNamed(name), bom: new Uint8Array(bom!) }
    : { encoding, bom: NO_BOM };
}

/** As `formOf`, for a file whose content is about to be replaced or begun. */
export async function formForWriting(oldStart: Uint8Array, named: string): Promise<TextForm> {
  const form = await formOf(oldStart, named);
  return WRITES_BOM.has(encodingKey(named)) ? { ...form, bom: form.encoding.encode("\ufeff") } : form;
}

/** The bytes for the text, or an error that names the first character that the encoding lacks. */
export function encodeExactly(text: string, encoding: Encoding, shown: string): Uint8Array {
  if (encoding === UTF8_KEEPING_BYTES) return encoding.encode(text);
  if (!text.isWellFormed()) {
    throw new ToolError(
      "encoding",
      `The new text of ${shown} would hold half a character (a lone surrogate).`,
    );
  }
  const bytes = encoding.encode(text);
  if (encoding === UTF8 || encoding.decode(bytes) === text) return bytes;
  const lacking = [...new Set(text)].find((char) => encoding.decode(encoding.encode(char)) !== char) ?? "?";
  const code = lacking.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0");
  const cause = `${encoding.name} cannot hold "${lacking}" (U+${code}), so ${shown} is unchanged.`;
  throw new ToolError("encoding", cause, "Leave that character out, or write it as an escape.");
}

/** Where the bytes first differ from what their text would be written as, or -1 if nowhere. */
export function firstInvalidOffset(bytes: Uint8Array, text: string, encoding: Encoding): number {
  if (encoding.name === UTF8.name) return encoding === UTF8 ? firstNonUtf8Offset(bytes) : -1;
  const again = encoding.encode(text.toWellFormed());
  const offset = bytes.findIndex((byte, at) => byte !== again[at]);
  return offset < 0 && again.length !== bytes.length ? bytes.length - 1 : offset;
}
