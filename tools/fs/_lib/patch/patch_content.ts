import { isAscii, utf8 } from "#base/text/strings.ts";
import {
  decodeTextFile,
  invalidBytesError,
  invalidBytesWarning,
  refuseElision,
  splicedBytes,
  unlessForced,
} from "../../../_engines/transaction/mod.ts";
import {
  diffOfSplices,
  firstNonUtf8Offset,
  formOf,
  UTF8,
  UTF8_KEEPING_BYTES,
} from "../../../_engines/text/mod.ts";
import { spliceHunks } from "./apply_hunks.ts";
import type { FilePatch } from "./model.ts";

export interface PatchOptions {
  encoding?: string;
  force: boolean;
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
  /** Such as which hunks were matched loosely. */
  warnings: string[];
}

/** One file's bytes after its hunks. */
export async function patchContent(
  before: Uint8Array,
  file: FilePatch,
  shown: string,
  { encoding, force, keepsBytes, makesDiffs, signal }: PatchOptions & { encoding: string },
): Promise<PatchedContent> {
  const holds = (test: (text: string) => boolean): boolean =>
    file.hunks.some((hunk) => hunk.lines.some((line) => test(line.text)));
  const isOwnDiff = file.blobs !== undefined && await hasBlobId(before, file.blobs.before);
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
  const { splices, looseness, isCutOff } = await spliceHunks(text.raw, file, isOwnDiff, shown, signal);
  if (isCutOff && !force) {
    const { old, new: fresh } = file.missingLines!;
    throw unlessForced(
      `The patch is cut off: the last hunk of ${shown} lacks ${old} old and ${fresh} new lines that its header counts.`,
      "Send the whole patch, or correct that header.",
      "invalid_arguments",
    );
  }
  const bytes = await splicedBytes(text, splices, signal);

  const isAsPromised = isOwnDiff && (file.to === undefined || await hasBlobId(bytes, file.blobs!.after));
  if (reliesOnBlobId && !isAsPromised) throw invalidBytesError(decodeTextFile(before, form, "", shown));
  if (!force && !isAsPromised) {
    if (isOwnDiff) {
      const cause =
        `${shown} would not be what the diff's index line promises, so the diff was edited or cut off.`;
      throw unlessForced(cause, "Send the whole patch.");
    }
    const wasUtf8 = keepsBytes && form.encoding === UTF8 && !isAscii(text.raw) &&
      firstNonUtf8Offset(before) < 0;
    if (wasUtf8 && firstNonUtf8Offset(bytes) >= 0) {
      throw unlessForced(`${shown} is UTF-8, and the patch is not.`, "Convert the patch.", "encoding");
    }
    refuseElision(text, splices);
  }
  return {
    bytes,
    isEmpty: bytes.length === form.bom.length,
    diff: makesDiffs ? diffOfSplices(text.raw, splices, Infinity) || undefined : undefined,
    warnings: looseness.concat(!isAsPromised && invalidBytesWarning(text) || []),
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
