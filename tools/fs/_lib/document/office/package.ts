// An Office file is a zip archive of parts, which name each other by relationships.
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { Inflate } from "fflate";
// @ts-types="@types/yauzl"
import yauzl from "yauzl";
import { ToolError } from "#base/errors.ts";
import { formatBytes } from "#base/text/strings.ts";
import { Damage, MAX_UNPACKED_BYTES } from "../extract.ts";
import { type ElementReaders, parseXml, type XmlElement } from "./xml.ts";

/** By the name that `partName` gives. */
type Entries = Map<string, { entry: yauzl.Entry; packed: Uint8Array }>;

const CHUNK_BYTES = 8 * 1024;

interface Relationship {
  /** The last word of its type, such as "styles". */
  type: string;
  /** A part's name, or for a link its address. */
  target: string;
}

/** Resolves a name from the part `base`. Names have no case, and some programs write them with backslashes. */
function partName(name: string, base = ""): string {
  return new URL(name.replaceAll("\\", "/"), `zip:/${base}`).pathname.slice(1).toLowerCase();
}

/** The archive as a part with no name, whose relationships lead to the document. */
export async function openPackage(bytes: Uint8Array, shown: string): Promise<Part> {
  const entries: Entries = new Map();
  let size = 0;
  try {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const zip = await yauzl.fromBufferPromise(buffer, { decodeStrings: false });
    for await (const entry of zip.eachEntry()) {
      const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      const packed = bytes.subarray(start, start + entry.compressedSize);
      entries.set(partName(entry.fileNameRaw.toString()), { entry, packed });
      size += entry.uncompressedSize;
    }
  } catch {
    throw new Damage("its zip archive is cut short or broken");
  }
  if (size <= MAX_UNPACKED_BYTES) return new Part(entries, "");
  const limit = formatBytes(MAX_UNPACKED_BYTES);
  throw new ToolError("too_large", `${shown} unpacks to ${formatBytes(size)}, and the limit is ${limit}.`);
}

export class Part {
  #relationships?: Map<string, Relationship>;

  constructor(private readonly entries: Entries, readonly name: string) {}

  get exists(): boolean {
    return this.entries.has(this.name);
  }

  /** Parses it. See `parseXml` for `readers`. */
  read(readers?: ElementReaders): XmlElement {
    if (!this.exists) throw new Damage(`its part ${this.name} is missing`);
    try {
      return parseXml(this.#unpack(), readers);
    } catch (error) {
      throw error instanceof Damage
        ? error
        : new Damage(`its part ${this.name} is cut short or is not valid XML`);
    }
  }

  /** The part of this name, from the top of the archive. */
  named(name: string): Part {
    return new Part(this.entries, name);
  }

  /** The part that the relationship with this id leads to. */
  linked(id: string | undefined): Part | undefined {
    const target = this.targetOf(id);
    return target === undefined ? undefined : this.named(target);
  }

  targetOf(id: string | undefined): string | undefined {
    return this.#related().get(id ?? "")?.target;
  }

  /** The first part that it relates to by this type. Programs often name one that they did not write. */
  ofType(type: string): Part | undefined {
    const parts = this.#related().values().filter((each) => each.type === type);
    return parts.map(({ target }) => this.named(target)).find((part) => part.exists);
  }

  #related(): Map<string, Relationship> {
    if (this.#relationships) return this.#relationships;
    const list = this.named(this.name.replace(/[^/]*$/, "_rels/$&.rels"));
    return this.#relationships = new Map(
      (list.exists ? list.read().children : []).map((
        { attributes: { Id, Type = "", Target = "", TargetMode } },
      ) => [
        Id,
        {
          type: Type.split("/").at(-1)!,
          target: TargetMode === "External" ? Target : partName(Target, this.name),
        },
      ]),
    );
  }

  /** In small chunks, as the XML of a sheet is many times the size of its text. */
  *#unpack(): Generator<Uint8Array> {
    const { entry, packed } = this.entries.get(this.name)!;
    const ready: Uint8Array[] = [];
    const inflate = new Inflate((chunk) => ready.push(chunk));
    let [size, checksum] = [0, 0];
    for (let start = 0; start < packed.length && size <= entry.uncompressedSize; start += CHUNK_BYTES) {
      const piece = packed.subarray(start, start + CHUNK_BYTES);
      if (entry.compressionMethod === 0) ready.push(piece);
      else inflate.push(piece, start + CHUNK_BYTES >= packed.length);
      for (const chunk of ready.splice(0).filter(({ length }) => length > 0)) {
        [size, checksum] = [size + chunk.length, crc32(chunk, checksum)];
        yield chunk;
      }
    }
    if (checksum !== entry.crc32) throw new Damage(`its part ${this.name} does not match its checksum`);
  }
}
