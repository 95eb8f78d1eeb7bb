import { ToolError } from "../../../policy/_base/errors.ts";
import type { Plan } from "./plan.ts";
import { requireText } from "../text/binary.ts";
import { encodeExactly, firstInvalidOffset, formOf, type TextForm } from "../text/encoding.ts";

/** A file opened for editing. Writing `raw` back in its form gives the very same bytes. */
export interface TextFile extends TextForm {
  real: string;
  shown: string;
  /** Without the BOM, with its own line endings. */
  raw: string;
}

export async function openTextFile(plan: Plan, path: string, encoding: string): Promise<TextFile> {
  const { real, bytes } = await plan.readFile(path);
  return decodeForEditing(bytes, encoding, real, plan.paths.show(path));
}

/** Refuses a binary, and text that would not survive being written back. */
export async function decodeForEditing(
  bytes: Uint8Array,
  named: string,
  real: string,
  shown: string,
): Promise<TextFile> {
  const form = await formOf(bytes, named);
  requireText(bytes, form, shown);
  const body = bytes.subarray(form.bom.length);
  const raw = form.encoding.decode(body);
  const invalid = firstInvalidOffset(body, raw, form.encoding);
  if (invalid < 0) return { ...form, real, shown, raw };
  const byte = body[invalid].toString(16).toUpperCase().padStart(2, "0");
  const cause = `${shown} is not valid ${form.encoding.name} at byte offset ${
    invalid + form.bom.length
  } (0x${byte}), so an edit would damage it.`;
  throw new ToolError(
    "encoding",
    cause,
    'Pass its real encoding, such as encoding: "gbk" or "windows-1252".',
  );
}

/** The whole file's bytes for this text. */
export function encodeFile(text: string, { encoding, bom }: TextForm, shown: string): Uint8Array {
  // Text that brings its own BOM must not get a second one.
  const mark = bom.length > 0 && !text.startsWith("\ufeff") ? "\ufeff" : "";
  return encodeExactly(mark + text, encoding, shown);
}

export function saveTextFile(plan: Plan, file: TextFile, raw: string): Promise<void> {
  return plan.writeFile(
    file.real,
    encodeExactly((file.bom.length > 0 ? "\ufeff" : "") + raw, file.encoding, file.shown),
  );
}
