import { type Advice, advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { TextForm } from "./encoding.ts";

/** As far as git looks for a NUL byte. */
export const SNIFFED_BYTES = 8000;

const LOOK_AT_IT = advice`Use ${{ tool: "img_read" }} to look at it.`;
const READ_IT = advice`Use ${{ tool: "fs_read_document" }} to read it.`;
const LIST_IT = advice`${{ tool: "fs_read_text" }} lists it, and reads an entry as archive!/entry.`;
const SAVE_IT = advice`Save it as .docx or .xlsx for ${{ tool: "fs_read_document" }}.`;
const NAME_IT = advice`If it is UTF-16 text without a BOM, pass ${{ args: { encoding: "utf-16le" } }}.`;
const SIGNATURES: [start: string, kind: string, next?: Advice][] = [
  ["\x89PNG", "a PNG image", LOOK_AT_IT],
  ["\xff\xd8\xff", "a JPEG image", LOOK_AT_IT],
  ["GIF8", "a GIF image", LOOK_AT_IT],
  ["%PDF", "a PDF document", READ_IT],
  ["PK\x03\x04", "a zip archive", LIST_IT],
  ["\xd0\xcf\x11\xe0", "an old or locked Office file", SAVE_IT],
  ["\x1f\x8b", "gzip data"],
  ["\x7fELF", "a program"],
  ["MZ", "a Windows program"],
  ["\xca\xfe\xba\xbe", "compiled Java"],
  ["SQLite format", "an SQLite database"],
];

export function isBinary(start: Uint8Array, { encoding }: TextForm): boolean {
  return encoding.unit === 1 && start.subarray(0, SNIFFED_BYTES).includes(0);
}

/** Refuses a binary, saying what it is. */
export function requireText(start: Uint8Array, form: TextForm, shown: string): void {
  if (!isBinary(start, form)) return;
  if (/\.(docx|xlsx)$/i.test(shown)) {
    throw new ToolError("unsupported", `${shown} is binary, not text: an Office file.`, READ_IT);
  }
  const opening = String.fromCharCode(...start.subarray(0, 16));
  const [, kind, next] = SIGNATURES.find(([signature]) => opening.startsWith(signature)) ??
    ["", "it holds NUL bytes", NAME_IT];
  throw new ToolError("unsupported", `${shown} is binary, not text: ${kind}.`, next);
}
