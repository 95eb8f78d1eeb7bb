import { advice } from "#base/advice.ts";
import { systemCode, ToolError, toToolError } from "#base/errors.ts";
import { utf8 } from "#base/text/strings.ts";
import { Damage, type Extract, type ExtractRequest } from "./extract.ts";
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
  if (start.startsWith("PK")) {
    const office = await (await import("./office/office.ts")).extractOffice(bytes, request);
    if (office) return office;
  } else if (/^(\xef\xbb\xbf)?\s*\{/.test(start)) {
    return (await import("./notebook.ts")).extractNotebook(bytes, request);
  } else if (start.includes("%PDF-")) return (await import("./pdf/pdf.ts")).extractPdf(bytes, request);
  if (bytes.length === 0) throw new ToolError("unsupported", `${shown} is empty.`);
  const cause = `${shown} is not a PDF, .docx, .xlsx or .ipynb file.`;
  throw new ToolError(
    "unsupported",
    cause,
    advice`${{ tool: "fs_read_text" }} reads text files and archives.`,
  );
}

function explained(error: unknown, { shown }: ExtractRequest): ToolError {
  if (error instanceof ToolError || systemCode(error)) return toToolError(error);
  const how = error instanceof Damage ? error.message : "its content is not laid out as its format requires";
  return new ToolError(
    "unsupported",
    `${shown} is damaged: ${how}.`,
    "Get the file again, or save a new copy of it.",
  );
}

const worker = self as unknown as {
  onmessage(event: MessageEvent<ExtractRequest>): void;
  postMessage(json: Uint8Array, transferred: ArrayBufferLike[]): void;
};

/** It is handed over as bytes, which spares a long text several copies. */
function answer(value: ReaderAnswer): void {
  const json = utf8(JSON.stringify(value));
  worker.postMessage(json, [json.buffer]);
}

worker.onmessage = async ({ data: request }) => {
  try {
    answer({ extract: await extract(request) });
  } catch (error) {
    const { code, message, next } = explained(error, request);
    answer({ error: { code, message, next } });
  }
};
