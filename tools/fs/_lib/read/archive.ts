import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
// @ts-types="@types/yauzl"
import yauzl from "yauzl";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { formatBytes } from "#base/text/strings.ts";
import { type Encoding, firstNonUtf8Offset, UTF8 } from "../../../_engines/text/mod.ts";
import { fileSource } from "./source.ts";

const MAX_ENTRY = 64 * 1024 * 1024;
const MAX_ARCHIVE_WITH_PREFIX = 512 * 1024 * 1024;
const UTF8_NAMES_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;
/** The record that ends an archive, with the longest comment that it can have. */
const MAX_END_RECORD = 22 + 0xffff;

export interface ArchiveContent {
  names: string[];
  /** Some names are not UTF-8. */
  hasLegacyNames: boolean;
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
    zip = await openZip(path);
    const entries = new Map<string, yauzl.Entry>();
    let hasLegacyNames = false;
    for await (const entry of zip.eachEntry()) {
      const stated = statedUtf8Name(entry);
      hasLegacyNames ||= !stated && firstNonUtf8Offset(entry.fileNameRaw) >= 0;
      const name = (stated || encoding.unit > 1 ? UTF8 : encoding).decode(stated ?? entry.fileNameRaw);
      entries.set(name.replaceAll("\\", "/"), entry);
    }
    const names = [...entries.keys()];
    if (wanted === undefined) return { names, hasLegacyNames };
    const entry = entries.get(wanted) ?? entries.get(onlyNameLike(wanted, names));
    if (!entry) {
      const next = hasLegacyNames && encoding === UTF8
        ? advice`Its names are not UTF-8, so pass their encoding, such as ${{
          args: { name_encoding: "gbk" },
        }}.`
        : `${didYouMean(wanted, names)}Read the archive itself to list them.`;
      throw new ToolError("not_found", `${shown} has no entry "${wanted}".`, next);
    }
    return { names, hasLegacyNames, bytes: await unpack(zip, entry, wanted) };
  } catch (error) {
    if (error instanceof ToolError || "code" in Object(error) && String(Object(error).code).startsWith("E")) {
      throw error;
    }
    throw new ToolError("unsupported", `${shown} is not a readable zip archive: ${(error as Error).message}`);
  } finally {
    zip?.close();
  }
}

/** Archivers store `a` as `./a` or `/a` too, and macOS stores its accents in NFD. Empty if no single name fits. */
function onlyNameLike(wanted: string, names: string[]): string {
  const plain = (name: string): string => name.replace(/^(\.?\/)+/, "").normalize();
  const found = names.filter((name) => plain(name) === plain(wanted));
  return found.length === 1 ? found[0] : "";
}

/** An executable jar is a script with an archive appended, whose offsets count from the archive's own start. */
function openZip(path: string): Promise<yauzl.ZipFile> {
  const options = { decodeStrings: false, autoClose: false };
  using source = fileSource(path, Deno.statSync(path));
  const tailStart = Math.max(0, source.size - MAX_END_RECORD);
  const tail = Buffer.from(source.slice(tailStart, MAX_END_RECORD));
  const end = tail.subarray(0, -18).lastIndexOf("PK\x05\x06");
  const directoryStart = end < 0 ? 0 : tailStart + end - tail.readUInt32LE(end + 12);
  const prefix = end < 0 ? 0 : directoryStart - tail.readUInt32LE(end + 16);
  // In a Zip64 archive more records follow the directory, so this sum does not lead to it.
  const hasPrefix = prefix > 0 && source.size <= MAX_ARCHIVE_WITH_PREFIX &&
    UTF8.decode(source.slice(directoryStart, 4)) === "PK\x01\x02";
  if (!hasPrefix) return yauzl.openPromise(path, options);
  const archive = source.slice(prefix, source.size - prefix);
  return yauzl.fromBufferPromise(Buffer.from(archive.buffer, archive.byteOffset, archive.length), options);
}

/** The name, if the archive gives it in UTF-8. A Unicode Path field holds only while it fits the plain name. */
function statedUtf8Name(
  { generalPurposeBitFlag, fileNameRaw, extraFields }: yauzl.Entry,
): Uint8Array | undefined {
  if (generalPurposeBitFlag & UTF8_NAMES_FLAG) return fileNameRaw;
  const data = extraFields.find(({ id }) => id === UNICODE_PATH_FIELD)?.data;
  const holds = data && data.length > 5 && data[0] === 1 && data.readUInt32LE(1) === crc32(fileNameRaw);
  return holds ? data.subarray(5) : undefined;
}

async function unpack(zip: yauzl.ZipFile, entry: yauzl.Entry, name: string): Promise<Uint8Array> {
  if (entry.uncompressedSize > MAX_ENTRY) {
    throw new ToolError(
      "too_large",
      `The entry ${name} is over ${formatBytes(MAX_ENTRY)}.`,
      "Unpack it first.",
    );
  }
  if (entry.isEncrypted()) throw new ToolError("unsupported", `The entry ${name} is encrypted.`);
  const pieces: BlobPart[] = await Array.fromAsync(await zip.openReadStreamPromise(entry));
  const bytes = await new Blob(pieces).bytes();
  if (crc32(bytes) === entry.crc32) return bytes;
  throw new ToolError("unsupported", `The entry ${name} is damaged: it fails its CRC check.`);
}
