import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { isAscii } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Plan } from "./plan.ts";
import {
  byteOffsets,
  encodeExactly,
  firstInvalidOffset,
  firstNonUtf8Offset,
  formOf,
  NAME_THE_ENCODING,
  narrowed,
  type RawSplice,
  requireText,
  type TextForm,
  UTF8,
} from "../text/mod.ts";

const MAX_RESULT_BYTES = 500_000_000;

/** A file opened for editing. */
export interface TextFile extends TextForm {
  real: string;
  shown: string;
  /** All of the file, with its BOM. */
  bytes: Uint8Array;
  /** Without the BOM, with its own line endings. */
  raw: string;
  /** Some bytes mean nothing in the encoding. `raw` has U+FFFD for them. */
  hasInvalidBytes: boolean;
}

export async function openTextFile(plan: Plan, path: string, encoding: string): Promise<TextFile> {
  const { real, bytes } = await plan.readFile(path);
  return decodeTextFile(bytes, await formOf(bytes, encoding), real, plan.paths.show(path));
}

/** Refuses a binary. Invalid bytes are judged only when it is known where the edits are. */
export function decodeTextFile(bytes: Uint8Array, form: TextForm, real: string, shown: string): TextFile {
  requireText(bytes, form, shown);
  const body = bytes.subarray(form.bom.length);
  const raw = form.encoding.decode(body);
  const hasInvalidBytes = raw.includes("\ufffd") && firstInvalidOffset(body, raw, form.encoding) >= 0;
  return { ...form, real, shown, bytes, raw, hasInvalidBytes };
}

/** As `decodeTextFile`, for a caller that needs all of the text to be right. It refuses any invalid byte. */
export async function decodeForEditing(
  bytes: Uint8Array,
  named: string,
  real: string,
  shown: string,
): Promise<TextFile> {
  const file = decodeTextFile(bytes, await formOf(bytes, named), real, shown);
  if (file.hasInvalidBytes) throw invalidBytesError(file);
  return file;
}

/** Names the file's first invalid byte. */
export function invalidBytesError({ bytes, bom, raw, encoding, shown }: TextFile): ToolError {
  const at = encoding === UTF8
    ? firstNonUtf8Offset(bytes)
    : bom.length + byteOffsets(bytes.subarray(bom.length), raw, encoding)(raw.indexOf("\ufffd"));
  const byte = bytes[at].toString(16).toUpperCase().padStart(2, "0");
  return new ToolError(
    "encoding",
    `${shown} is not valid ${encoding.name} at byte offset ${at} (0x${byte}), so this edit could damage it.`,
    advice`${NAME_THE_ENCODING} Without that, only ASCII lines can be edited, with ASCII text.`,
  );
}

/** The whole file's bytes for this text. */
export function encodeFile(text: string, { encoding, bom }: TextForm, shown: string): Uint8Array {
  // Text that brings its own BOM must not get a second one.
  const mark = bom.length > 0 && !text.startsWith("\ufeff") ? "\ufeff" : "";
  return encodeExactly(mark + text, encoding, shown);
}

/** It has invalid bytes, and no BOM or named encoding that could be right for it. */
export function hasUnknownEncoding({ bytes, encoding, bom, hasInvalidBytes }: TextFile): boolean {
  return hasInvalidBytes && bom.length === 0 && encoding.unit === 1 &&
    (encoding === UTF8 || firstNonUtf8Offset(bytes) < 0);
}

/**
 * Tells whether a splice is safe in a file with invalid bytes. Where nothing says what the encoding is, even
 * a letter can be the second half of a character, so the whole of each line that is touched must be ASCII.
 */
function safetyCheck(file: TextFile): (splice: RawSplice) => boolean {
  const { raw } = file;
  if (!hasUnknownEncoding(file)) {
    return (splice) => !replacedText(raw, narrowed(raw, splice)).includes("\ufffd");
  }
  let checkedUpTo = 0;
  return ({ start, end, text }) => {
    const isWholeLines = (start === 0 || raw[start - 1] === "\n") &&
      (end === start || raw[end - 1] === "\n") &&
      (text === "" || text.endsWith("\n"));
    const from = start < checkedUpTo ? checkedUpTo : start === 0 ? 0 : raw.lastIndexOf("\n", start - 1) + 1;
    if (end >= checkedUpTo) checkedUpTo = isWholeLines ? end : raw.indexOf("\n", end) + 1 || raw.length;
    return isAscii(text) && isAscii(raw.slice(from, checkedUpTo));
  };
}

function replacedText(raw: string, { start, end }: RawSplice): string {
  return raw.slice(start, end);
}

/** The file's bytes after sorted splices. Every byte outside them is copied, and only new text is encoded. */
export async function splicedBytes(
  file: TextFile,
  splices: Iterable<RawSplice>,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const { bytes, bom, raw, encoding, shown } = file;
  const toByte = byteOffsets(bytes.subarray(bom.length), raw, encoding);
  const isSafe = file.hasInvalidBytes ? safetyCheck(file) : undefined;
  const hasOneSpelling = encoding === UTF8 && !file.hasInvalidBytes;
  const pacer = new Pacer(signal);
  let result = new Uint8Array(bytes.length + 256);
  let [size, copied, count] = [0, 0, 0];
  const add = (piece: Uint8Array): void => {
    if (size + piece.length > result.length) {
      if (size + piece.length > MAX_RESULT_BYTES) {
        throw new ToolError("too_large", `The edited ${shown} would be over 500 million bytes long.`);
      }
      const needed = size + piece.length + bytes.length - copied;
      const larger = new Uint8Array(Math.min(MAX_RESULT_BYTES, Math.ceil(needed * 1.5)));
      larger.set(result.subarray(0, size));
      result = larger;
    }
    result.set(piece, size);
    size += piece.length;
  };
  let last: { text: string; bytes: Uint8Array } | undefined;
  for (const splice of splices) {
    if (++count % 256 === 0 && pacer.isOver) await pacer.pass();
    if (isSafe && !isSafe(splice)) throw invalidBytesError(file);
    const { start, end, text } = hasOneSpelling ? splice : narrowed(raw, splice);
    if (text !== last?.text) last = { text, bytes: encodeExactly(text, encoding, shown) };
    add(bytes.subarray(copied, bom.length + toByte(start)));
    copied = bom.length + toByte(end);
    add(last.bytes);
  }
  add(bytes.subarray(copied));
  return result.subarray(0, size);
}

/** What a write tells the plan of its encoding. */
export function writtenAs({ encoding }: TextForm): { encoding?: string } {
  return { encoding: encoding === UTF8 ? undefined : encoding.name };
}

/** Plans to make sorted splices in the file. `fitSplices` gives them. */
export async function saveSplices(
  plan: Plan,
  file: TextFile,
  splices: Iterable<RawSplice>,
  signal?: AbortSignal,
): Promise<void> {
  await plan.writeFile(file.real, await splicedBytes(file, splices, signal), writtenAs(file));
}

/** What to tell the caller who has named an encoding that does not fit all of an edited file. */
export function invalidBytesWarning({ hasInvalidBytes, encoding, shown }: TextFile): string | undefined {
  return hasInvalidBytes && encoding !== UTF8
    ? `${shown} has bytes that are not valid ${encoding.name}. They were kept, but its encoding may be another.`
    : undefined;
}
