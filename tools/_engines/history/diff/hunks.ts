// A changed file as text, and its hunks. The diff, the review window and undo all number them by this.
import type { StructuredPatchHunk } from "diff";
import type { Context } from "../../../tool.ts";
import {
  type Encoding,
  encodingFor,
  firstInvalidOffset,
  formOf,
  hunksBetween,
  isBinary,
  UTF8_KEEPING_BYTES,
} from "../../text/mod.ts";
import type { ChangedFile } from "./files.ts";

export type Hunk = StructuredPatchHunk;

export interface FileTexts {
  /** With the BOM, if there is one. Empty where there was no file. */
  before: string;
  after: string;
  encoding: Encoding;
}

/** Both sides' bytes, empty where there was no file. Undefined if one is too large or was not kept. */
export async function bytesOfFile(
  { before, after }: ChangedFile,
): Promise<[Uint8Array, Uint8Array] | undefined> {
  const [old, fresh] = [
    before ? await before.read() : new Uint8Array(),
    after ? await after.read() : new Uint8Array(),
  ];
  return old && fresh && [old, fresh];
}

/** Undefined unless both sides are valid in the file's encoding. */
export async function textsOf(
  file: ChangedFile,
  sides: Uint8Array[],
  ctx: Pick<Context, "settings">,
): Promise<FileTexts | undefined> {
  const named = encodingFor(file.path, ctx, file.after?.encoding ?? file.before?.encoding);
  const forms = await Promise.all(sides.map((bytes) => formOf(bytes, named)));
  const [before, after] = sides.map((bytes, at) => {
    const { encoding } = forms[at];
    const text = isBinary(bytes, forms[at]) ? undefined : encoding.decode(bytes);
    return text?.includes("\ufffd") && firstInvalidOffset(bytes, text, encoding) >= 0 ? undefined : text;
  });
  return before === undefined || after === undefined
    ? undefined
    : { before, after, encoding: forms[file.after ? 1 : 0].encoding };
}

/** Text in an encoding that nobody has named still has lines, and its other bytes are kept as they are. */
export async function rawTextsOf(sides: Uint8Array[]): Promise<FileTexts | undefined> {
  for (const bytes of sides) {
    const form = await formOf(bytes, "utf-8");
    if (form.encoding.unit > 1 || isBinary(bytes, form)) return undefined;
  }
  const [before, after] = sides.map(UTF8_KEEPING_BYTES.decode);
  return { before, after, encoding: UTF8_KEEPING_BYTES };
}

/** In order; the first is number 1. Undefined if the file is binary or too large, or its bytes were not kept. */
export async function hunksOf(
  file: ChangedFile,
  ctx: Pick<Context, "settings">,
): Promise<Hunk[] | undefined> {
  const sides = await bytesOfFile(file);
  const texts = sides && (await textsOf(file, sides, ctx) ?? await rawTextsOf(sides));
  return texts && hunksBetween(texts.before, texts.after);
}

export function countLines(hunks: Hunk[]): { added: number; removed: number } {
  const count = (sign: string): number =>
    hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line[0] === sign).length, 0);
  return { added: count("+"), removed: count("-") };
}
