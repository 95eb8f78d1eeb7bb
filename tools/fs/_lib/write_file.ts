import { dirname } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { isAscii } from "#base/text/strings.ts";
import { lstat, requireFile } from "#base/files/entries.ts";
import { describeTwin } from "../../../policy/look_alike.ts";
import type { Context } from "../../tool.ts";
import {
  ALL_LINES,
  bytesOf,
  decodeTextFile,
  encodeFile,
  hasUnknownEncoding,
  invalidBytesError,
  noteSeen,
  type Plan,
  refuseElision,
  refuseUnseenOverwrite,
  transact,
  writtenAs,
} from "../../_engines/transaction/mod.ts";
import {
  countLineEnds,
  encodeExactly,
  encodingFor,
  formForWriting,
  formOf,
  isBinary,
  mayHoldPlaceholder,
  type TextForm,
  withLf,
} from "../../_engines/text/mod.ts";

export interface TextWrite {
  path: string;
  content: string;
  encoding?: string;
  makesParents: boolean;
  /** What to do with a file that is there. "seen" replaces it only if the client has read it whole. */
  ifExists: "fail" | "seen" | "replace" | "append";
  newline?: "keep" | "lf" | "crlf";
  force: boolean;
  permanent: boolean;
}

interface PlannedWrite {
  real: string;
  encoding: string;
  existed: boolean;
  /** All of the new file. Absent after an append. */
  bytes?: Uint8Array;
}

/** The start of a file tells its line endings, however large it is. */
const SAMPLE_BYTES = 64 * 1024;
const MAX_COMPARED_BYTES = 16 * 1024 * 1024;

/** Writes or appends text. An existing file keeps its BOM, its encoding and its CRLF endings. */
export async function writeText(
  write: TextWrite,
  ctx: Context,
): Promise<{ encoding: string; existed: boolean; change_id: string | null }> {
  const twin = describeTwin(write.path, ctx.paths);
  const { value, change_id } = await transact(ctx, write, (plan) => planWrite(plan, write, ctx));
  const { real, bytes, encoding, existed } = value;
  if (twin) ctx.warn(twin);
  if (bytes) await noteWritten(real, bytes, ctx);
  return { encoding, existed, change_id };
}

/** The client has seen a file that it wrote whole. */
export async function noteWritten(real: string, bytes: Uint8Array, ctx: Context): Promise<void> {
  const info = ctx.view.entrance === "mcp" && lstat(real);
  if (info) await noteSeen(real, info, bytes, ALL_LINES);
}

async function planWrite(plan: Plan, write: TextWrite, ctx: Context): Promise<PlannedWrite> {
  const { path, ifExists } = write;
  const real = plan.locate(path, "write");
  const shown = plan.paths.show(path);
  const info = lstat(real);
  if (info && ifExists === "fail") throw alreadyExists(shown);
  const size = info ? requireFile(info, shown).size : 0;
  if (!write.makesParents) requireParent(plan, real);
  const appends = ifExists === "append" && size > 0;
  const isReadWhole = size <= (appends ? SAMPLE_BYTES : MAX_COMPARED_BYTES);
  const old = size > 0
    ? await bytesOf({ file: real, offset: 0, size: isReadWhole ? size : SAMPLE_BYTES })
    : new Uint8Array();
  const form = await (appends ? formOf : formForWriting)(old, encodingFor(path, ctx, write.encoding));
  const text = withEndings(write, form.encoding.decode(old.subarray(0, SAMPLE_BYTES)));
  // To name an encoding for an overwrite is the way to convert a file.
  if (!isAscii(text) && (appends || write.encoding === undefined)) {
    requireKnownEncoding(isReadWhole ? old : old.subarray(0, old.lastIndexOf(0x0a) + 1), form, shown);
  }
  const written = { real, encoding: form.encoding.name, existed: info !== undefined };
  if (appends) {
    await plan.rewriteTail(real, size, encodeExactly(text, form.encoding, shown));
    return written;
  }
  const bytes = encodeFile(text, form, shown);
  if (!write.force && mayHoldPlaceholder(text)) {
    const raw = form.encoding.decode(old);
    refuseElision({ raw, shown }, [{ start: 0, end: raw.length, text }]);
  }
  const losesNothing = size === 0 || size === bytes.length && bytes.every((byte, at) => byte === old[at]);
  if (ifExists === "seen" && !losesNothing) {
    await refuseUnseenOverwrite(real, shown, size, isReadWhole ? old : undefined);
  }
  await plan.writeFile(real, bytes, writtenAs(form));
  return { ...written, bytes };
}

/** Text with a CR in it comes from someone who minds its endings, so by default it stays as it is. */
function withEndings({ content, newline }: TextWrite, oldText: string): string {
  if (!newline && content.includes("\r")) return content;
  const crlfCount = oldText.length - withLf(oldText).length;
  const wantsCrlf = newline === "crlf" || newline !== "lf" && 2 * crlfCount > countLineEnds(oldText);
  return wantsCrlf ? withLf(content).replaceAll("\n", "\r\n") : withLf(content);
}

/** Without it, text that is not ASCII would change the file's encoding, or mix two. */
function requireKnownEncoding(old: Uint8Array, form: TextForm, shown: string): void {
  if (isBinary(old, form)) return;
  const file = decodeTextFile(old, form, "", shown);
  if (hasUnknownEncoding(file)) throw invalidBytesError(file);
}

export function alreadyExists(shown: string): ToolError {
  const next = advice`Pass ${{ args: { overwrite: true } }} to replace it.`;
  return new ToolError("conflict", `${shown} already exists.`, next);
}

export function requireParent(plan: Plan, real: string): void {
  if (plan.exists(dirname(real))) return;
  throw new ToolError(
    "not_found",
    `The folder ${plan.paths.show(dirname(real))} does not exist.`,
    "Create it, or let this call do so.",
  );
}
