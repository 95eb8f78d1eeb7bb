// The part of the syntax check that every write loads. The parsers come only when an edit needs them.
import { lstat } from "#base/files/entries.ts";
import { once } from "#base/async/once.ts";
import { counted } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Context } from "../../../tool.ts";
import { grammarOf } from "../languages.ts";
import { dataFormatOf } from "./formats.ts";
import type { Edit } from "./new_errors.ts";
import { onlyRenames } from "./renames.ts";

const MAX_FILE_BYTES = 1024 * 1024;
/** A notebook holds its pictures, and JSON is quick to parse. */
const MAX_NOTEBOOK_BYTES = 8 * MAX_FILE_BYTES;
/** What one change may spend on parsing. */
const MAX_CHECKED = { files: 500, bytes: 8 * 1024 * 1024 };

const loadChecker = once(() => import("./new_errors.ts"));

/** New content for a file, from `offset` on. */
export interface PlannedWrite {
  path: string;
  content: Uint8Array;
  offset?: number;
}

/**
 * Call it before the writes are made, so that it can read what they replace. Call what it returns after them:
 * that warns of the syntax errors that they added to source and data files. Neither fails an edit.
 */
export async function prepareSyntaxCheck(writes: PlannedWrite[], ctx: Context): Promise<() => Promise<void>> {
  const edits: Edit[] = [];
  let [bytes, unchecked] = [0, 0];
  const pacer = new Pacer(ctx.signal);
  for (const write of writes) {
    if (pacer.isOver) await pacer.pass();
    const edit = editOf(write);
    if (!edit) continue;
    if (edits.length < MAX_CHECKED.files && (bytes += edit.after.length) <= MAX_CHECKED.bytes) {
      edits.push(edit);
    } else unchecked++;
  }
  return async () => {
    if (edits.length === 0) return;
    try {
      for (const error of await (await loadChecker()).newSyntaxErrors(edits, ctx)) ctx.warn(error);
    } catch (error) {
      ctx.warn(`The change was made, but its syntax could not be checked. ${(error as Error).message}`);
    }
    if (unchecked > 0) {
      ctx.warn(`Syntax was checked in ${counted(edits.length, "file")}, and not in ${unchecked} more.`);
    }
  };
}

/** Undefined for a write that needs no check, or cannot have one. */
function editOf({ path, content, offset = 0 }: PlannedWrite): Edit | undefined {
  const grammar = grammarOf(path);
  const maxBytes = /\.ipynb$/i.test(path) ? MAX_NOTEBOOK_BYTES : MAX_FILE_BYTES;
  if (!(grammar || dataFormatOf(path)) || offset + content.length > maxBytes) return undefined;
  let before: Uint8Array | undefined;
  try {
    const info = lstat(path);
    if (info && (!info.isFile || info.size > 2 * maxBytes)) return undefined;
    before = info && Deno.readFileSync(path);
  } catch {
    // A file may be writable and not readable. Whatever else is wrong, the write will report.
    return undefined;
  }
  let after = content;
  if (before && offset > 0) {
    after = new Uint8Array(offset + content.length);
    after.set(before.subarray(0, offset));
    after.set(content, offset);
  }
  return grammar && before && onlyRenames(before, after) ? undefined : { path, before, after };
}
