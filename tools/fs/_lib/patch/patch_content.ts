import { ToolError } from "#base/errors.ts";
import { utf8 } from "#base/text/strings.ts";
import { decodeTextFile, invalidBytesError, splicedBytes } from "../../../_engines/transaction/text_file.ts";
import { diffOfSplices } from "../../../_engines/text/diff.ts";
import { formOf, UTF8, UTF8_KEEPING_BYTES } from "../../../_engines/text/encoding.ts";
import { firstNonUtf8Offset } from "../../../_engines/text/escaped_bytes.ts";
import { doubtsAbout } from "../accidents.ts";
import { spliceHunks } from "./apply_hunks.ts";
import { CUT_OFF_ADVICE, type FilePatch } from "./model.ts";

export interface PatchOptions {
  encoding: string;
  /** The patch is not UTF-8, so it is applied byte for byte. */
  keepsBytes: boolean;
  makesDiffs: boolean;
  signal: AbortSignal;
}

export interface PatchedContent {
  bytes: Uint8Array;
  /** Nothing is left but perhaps a BOM. */
  isEmpty: boolean;
  diff?: string;
  /** What was matched loosely, or looks like an accident. */
  doubts: string[];
}

/** One file's bytes after its hunks. */
export async function patchContent(
  before: Uint8Array,
  file: FilePatch,
  shown: string,
  { encoding, keepsBytes, makesDiffs, signal }: PatchOptions,
): Promise<PatchedContent> {
  const holds = (test: (text: string) => boolean): boolean =>
    file.hunks.some((hunk) => hunk.lines.some((line) => test(line.text)));
  const isOwnDiff = file.blobs !== undefined && await hasBlobId(before, file.blobs.before);
  if (file.endsShort && file.blobs && (isOwnDiff || file.from === undefined)) {
    const cause = `The patch is cut off: the last hunk of ${shown} has fewer lines than its header says.`;
    throw new ToolError("invalid_arguments", cause, CUT_OFF_ADVICE);
  }
  const form = await formOf(before, encoding);
  // A diff made from the file shows its BOM as part of the first line, and may be adding or removing it.
  if (holds((text) => text.startsWith("\ufeff"))) form.bom = new Uint8Array();
  // git's own diff says which bytes it means, even in a file whose encoding is unknown.
  const reliesOnBlobId = !keepsBytes && isOwnDiff && form.encoding === UTF8 &&
    firstNonUtf8Offset(before) >= 0 &&
    holds((text) => /[^\0-\x7f]/.test(text)) && !holds((text) => text.includes("\ufffd"));
  const isBytewise = reliesOnBlobId || (keepsBytes && form.encoding.unit === 1);
  const text = decodeTextFile(
    before,
    isBytewise ? { ...form, encoding: UTF8_KEEPING_BYTES } : form,
    "",
    shown,
  );
  const { splices, looseness } = await spliceHunks(text.raw, file, isOwnDiff, shown, signal);
  const bytes = await splicedBytes(text, splices, signal);

  const isAsPromised = isOwnDiff && (file.to === undefined || await hasBlobId(bytes, file.blobs!.after));
  if (reliesOnBlobId && !isAsPromised) throw invalidBytesError(decodeTextFile(before, form, "", shown));
  const leavesUtf8 = keepsBytes && !file.blobs && form.encoding === UTF8 && firstNonUtf8Offset(before) < 0 &&
    firstNonUtf8Offset(bytes) >= 0;
  const doubts = [
    ...looseness,
    ...isAsPromised ? [] : doubtsAbout(text, splices),
    leavesUtf8 && `The patch is not UTF-8 and was applied byte for byte, so ${shown} is not UTF-8 now.`,
    isOwnDiff && !isAsPromised &&
    `${shown} is not what the diff's index line promises, so the diff was edited or cut off.`,
    file.endsShort &&
    `The last hunk of ${shown} has fewer lines than its header says, so the patch may be cut off.`,
  ];
  return {
    bytes,
    isEmpty: bytes.length === form.bom.length,
    diff: makesDiffs ? diffOfSplices(text.raw, splices, Infinity) || undefined : undefined,
    doubts: doubts.filter((doubt) => typeof doubt === "string"),
  };
}

/** Whether git's id for this content starts so. */
async function hasBlobId(bytes: Uint8Array, start: string): Promise<boolean> {
  const header = utf8(`blob ${bytes.length}\0`);
  const object = new Uint8Array(header.length + bytes.length);
  object.set(header);
  object.set(bytes, header.length);
  return new Uint8Array(await crypto.subtle.digest("SHA-1", object)).toHex().startsWith(start);
}
