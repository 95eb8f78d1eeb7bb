import { unzipSync } from "fflate";
import { ToolError } from "#base/errors.ts";
import { formatBytes } from "#base/text/strings.ts";
import { type Extract, type ExtractRequest, MAX_UNPACKED_BYTES } from "./extract.ts";
import type { ReaderAnswer } from "./reader.ts";

/** Office wraps an encrypted file in the container of its old formats. */
const OLD_OFFICE_START = "\xd0\xcf\x11\xe0";

/** The content decides, as downloads often have a wrong ending or none. */
async function extract(request: ExtractRequest): Promise<Extract> {
  const { path, shown } = request;
  const bytes = await Deno.readFile(path);
  const start = String.fromCharCode(...bytes.subarray(0, 1024));
  if (start.startsWith(OLD_OFFICE_START)) {
    const cause = `${shown} is locked with a password, or is in an old format such as .doc or .xls.`;
    throw new ToolError("unsupported", cause, "Save a copy as .docx or .xlsx, without a password.");
  }
  const names = start.startsWith("PK") ? entryNames(bytes, shown) : [];
  if (names.some((name) => name.startsWith("word/"))) return (await import("./word.ts")).extractWord(bytes);
  if (names.includes("xl/workbook.xml")) {
    return (await import("./workbook.ts")).extractWorkbook(bytes, request);
  }
  if (/^(\xef\xbb\xbf)?\s*\{/.test(start)) {
    return (await import("./notebook.ts")).extractNotebook(bytes, request);
  }
  if (start.includes("%PDF-")) return (await import("./pdf.ts")).extractPdf(bytes, request);
  if (bytes.length === 0) throw new ToolError("unsupported", `${shown} is empty.`);
  const cause = `${shown} is not a PDF, .docx, .xlsx or .ipynb file.`;
  throw new ToolError("unsupported", cause, "fs_read_text reads text files and archives.");
}

/** It unpacks nothing. An archive that understates its sizes meets the reader's limit on memory instead. */
function entryNames(bytes: Uint8Array, shown: string): string[] {
  const names: string[] = [];
  let size = 0;
  unzipSync(bytes, {
    filter({ name, originalSize }) {
      names.push(name);
      size += originalSize;
      return false;
    },
  });
  if (size <= MAX_UNPACKED_BYTES) return names;
  const cause = `${shown} unpacks to ${formatBytes(size)}, and the limit is ${
    formatBytes(MAX_UNPACKED_BYTES)
  }.`;
  throw new ToolError("too_large", cause);
}

const worker = self as unknown as {
  onmessage(event: MessageEvent<ExtractRequest>): void;
  postMessage(answer: ReaderAnswer): void;
};

worker.onmessage = async ({ data: request }) => {
  try {
    worker.postMessage({ extract: await extract(request) });
  } catch (error) {
    const { code, message, next } = error instanceof ToolError ? error : new ToolError(
      error instanceof Deno.errors.PermissionDenied ? "failed" : "unsupported",
      `${request.shown} is damaged or cannot be read: ${(error as Error).message.replace(/\.$/, "")}.`,
    );
    worker.postMessage({ error: { code, message, next } });
  }
};
