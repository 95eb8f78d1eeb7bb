// @ts-types="@types/yauzl"
import yauzl from "yauzl";
import { ToolError } from "../../../../policy/_base/errors.ts";
import { didYouMean } from "../../../../policy/_base/suggest.ts";
import { formatBytes } from "../../../../policy/_base/text.ts";
import { type Encoding, UTF8 } from "../../../_engines/text/encoding.ts";

const MAX_ENTRY = 64 * 1024 * 1024;
const UTF8_NAMES_FLAG = 0x800;

export interface ArchiveContent {
  names: string[];
  /** Of the entry that was asked for. */
  bytes?: Uint8Array;
}

/** Lists a zip archive and unpacks one entry of it. Names not marked as UTF-8 are read in `encoding`. */
export async function readArchive(
  path: string,
  shown: string,
  wanted: string | undefined,
  encoding: Encoding,
): Promise<ArchiveContent> {
  let zip: yauzl.ZipFile | undefined;
  try {
    zip = await yauzl.openPromise(path, { decodeStrings: false, autoClose: false });
    const entries = new Map<string, yauzl.Entry>();
    for await (const entry of zip.eachEntry()) {
      const isUtf8 = entry.generalPurposeBitFlag & UTF8_NAMES_FLAG || encoding.unit > 1;
      entries.set((isUtf8 ? UTF8 : encoding).decode(entry.fileNameRaw).replaceAll("\\", "/"), entry);
    }
    const names = [...entries.keys()];
    if (wanted === undefined) return { names };
    const entry = entries.get(wanted);
    if (!entry) {
      throw new ToolError(
        "not_found",
        `${shown} has no entry "${wanted}".`,
        `${didYouMean(wanted, names)}Read the archive itself to list them.`,
      );
    }
    if (entry.uncompressedSize > MAX_ENTRY) {
      throw new ToolError(
        "too_large",
        `The entry ${wanted} is over ${formatBytes(MAX_ENTRY)}.`,
        "Unpack it first.",
      );
    }
    if (entry.isEncrypted()) throw new ToolError("unsupported", `The entry ${wanted} is encrypted.`);
    const pieces: BlobPart[] = await Array.fromAsync(await zip.openReadStreamPromise(entry));
    return { names, bytes: await new Blob(pieces).bytes() };
  } catch (error) {
    if (error instanceof ToolError || "code" in Object(error) && String(Object(error).code).startsWith("E")) {
      throw error;
    }
    throw new ToolError("unsupported", `${shown} is not a readable zip archive: ${(error as Error).message}`);
  } finally {
    zip?.close();
  }
}
