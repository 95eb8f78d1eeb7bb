import { dirname } from "node:path";
import { ToolError } from "#base/errors.ts";
import { isAscii } from "#base/text/strings.ts";
import { bytesOf } from "../../_engines/transaction/content.ts";
import type { Plan } from "../../_engines/transaction/plan.ts";
import { lstat, requireFile } from "#base/files/entries.ts";
import { encodeExactly, formForWriting, formOf, UTF8 } from "../../_engines/text/encoding.ts";
import { firstNonUtf8Offset } from "../../_engines/text/escaped_bytes.ts";
import { withLf } from "../../_engines/text/splice.ts";
import {
  decodeTextFile,
  encodeFile,
  hasUnknownEncoding,
  invalidBytesError,
  invalidBytesWarning,
} from "../../_engines/transaction/text_file.ts";
import { describeElision, describeTwin, holdsPlaceholder } from "./accidents.ts";

export interface TextWrite {
  path: string;
  content: string;
  encoding: string;
  makesParents: boolean;
  append?: boolean;
  newline?: "keep" | "lf" | "crlf";
}

export interface Written {
  encoding: string;
  existed: boolean;
  /** The file had CRLF endings and got LF ones, without being asked for either. */
  lostCrlf: boolean;
  /** What looks like an accident. */
  doubt?: string;
}

/** The start of a file tells its encoding and line endings, however large it is. */
const SAMPLE_BYTES = 64 * 1024;
const MAX_COMPARED_BYTES = 16 * 1024 * 1024;

/** Plans to write or append text. An existing file keeps its BOM, and the encoding that the BOM names. */
export async function planTextWrite(
  plan: Plan,
  { path, content, encoding, makesParents, append, newline }: TextWrite,
): Promise<Written> {
  const real = plan.locate(path, "write");
  const shown = plan.paths.show(path);
  const info = lstat(real) && requireFile(lstat(real), shown);
  if (!makesParents) requireParent(plan, real);
  const sample = info
    ? await bytesOf({ file: real, offset: 0, size: Math.min(info.size, SAMPLE_BYTES) })
    : new Uint8Array();
  const appends = append === true && sample.length > 0;
  const form = await (appends ? formOf : formForWriting)(sample, encoding);
  const hadCrlf = /^[^\n]*\r\n/.test(form.encoding.decode(sample));
  const wantsCrlf = newline === "crlf" || (newline === "keep" && hadCrlf);
  const text = newline ? withLf(content).replaceAll("\n", wantsCrlf ? "\r\n" : "\n") : content;
  let doubt = info ? undefined : describeTwin(path, plan.paths);
  const wholeLines = sample.length < SAMPLE_BYTES ? sample : sample.subarray(0, sample.lastIndexOf(0x0a) + 1);
  // ASCII is the same in all the encodings that the file could have.
  const dependsOnEncoding = form.bom.length === 0 && form.encoding.unit === 1 && !isAscii(text);
  if (appends) {
    // The file must not end up half in one encoding and half in another.
    if (dependsOnEncoding) {
      const start = decodeTextFile(wholeLines, form, real, shown);
      if (hasUnknownEncoding(start)) throw invalidBytesError(start);
      doubt = invalidBytesWarning(start);
    }
    await plan.rewriteTail(real, info!.size, encodeExactly(text, form.encoding, shown));
  } else {
    if (info && info.size <= MAX_COMPARED_BYTES && holdsPlaceholder(content)) {
      doubt = describeElision(form.encoding.decode((await plan.readFile(path)).bytes), content);
    }
    if (dependsOnEncoding && form.encoding === UTF8 && firstNonUtf8Offset(wholeLines) >= 0) {
      doubt ??= `${shown} was not UTF-8, and now is. To keep its encoding, pass that as encoding.`;
    }
    await plan.writeFile(real, encodeFile(text, form, shown));
  }
  return {
    doubt,
    encoding: form.encoding.name,
    existed: info !== undefined,
    lostCrlf: hadCrlf && !newline && /(?<!\r)\n/.test(text),
  };
}

export function requireParent(plan: Plan, real: string): void {
  if (plan.exists(dirname(real))) return;
  throw new ToolError(
    "not_found",
    `The folder ${plan.paths.show(dirname(real))} does not exist.`,
    "Create it, or let this call do so.",
  );
}
