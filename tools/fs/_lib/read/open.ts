import { extname, join } from "node:path";
import { slashed } from "#base/files/location.ts";
import { utf8 } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { requireFile, stat } from "#base/files/entries.ts";
import {
  encodingFor,
  encodingNamed,
  formOf,
  isBinary,
  requireText,
  SNIFFED_BYTES,
  type TextForm,
  UTF8,
} from "../../../_engines/text/mod.ts";
import { type ByteSource, fileSource, memorySource } from "./source.ts";

export interface Readable {
  path: string;
  encoding?: string;
  jar_entry?: string;
  name_encoding?: string;
  binary_encoding: "base64" | "hex";
}

export interface ArchiveFacts {
  archive_type: string;
  archive_entry: string | null;
  archive_entry_count: number;
  content_kind: "jar_entry_list" | "text" | "binary";
  content_encoding?: string;
  raw_size_bytes?: number;
}

export interface Opened {
  source: ByteSource;
  form: TextForm;
  /** Present for a text file, and absent for a resource or an archive. */
  info?: Deno.FileInfo;
  archive?: ArchiveFacts;
}

const PLAIN: TextForm = { encoding: UTF8, bom: new Uint8Array() };

/** Opens a text file, an archive's list of entries, or one entry, as text. */
export async function openReadable(wanted: Readable, ctx: Context): Promise<Opened> {
  let { path, jar_entry: entry } = wanted;
  const resource = ctx.paths.resourceAt(path);
  if (resource) return { source: memorySource(utf8(await ctx.readResource(resource))), form: PLAIN };
  let info = stat(path);
  const [, outer, inner] = !info && path.match(/^(.*?)!(?:[\\/](.*))?$/s) || [];
  if (outer) [path, entry, info] = [ctx.paths.resolve(outer, "read"), inner && slashed(inner), stat(outer)];
  const shown = ctx.view.path(path);
  const source = fileSource(path, requireFile(info, shown));
  try {
    const start = source.slice(0, SNIFFED_BYTES);
    const form = await formOf(start, encodingFor(path, ctx, wanted.encoding));
    const isZip = start[0] === 0x50 && start[1] === 0x4b && start[2] < 8 && start[3] === start[2] + 1;
    if (!isZip && !entry && !/\.(jar|zip)$/i.test(path)) {
      requireText(start, form, shown);
      return { source, form, info };
    }
    source[Symbol.dispose]();
  } catch (error) {
    source[Symbol.dispose]();
    throw error;
  }
  return openArchive({ ...wanted, path, jar_entry: entry?.replace(/^\/+/, "") || undefined }, ctx);
}

async function openArchive(
  { path, jar_entry, encoding, name_encoding, binary_encoding }: Readable,
  ctx: Context,
): Promise<Opened> {
  const { readArchive } = await import("./archive.ts");
  const namesEncoding = await encodingNamed(name_encoding ?? encoding ?? "utf-8");
  const { names, hasLegacyNames, bytes } = await readArchive(
    path,
    ctx.view.path(path),
    jar_entry,
    namesEncoding,
  );
  const facts = {
    archive_type: extname(path).toLowerCase() === ".jar" ? "jar" : "zip",
    archive_entry: jar_entry ?? null,
    archive_entry_count: names.length,
  };
  if (!bytes) {
    if (hasLegacyNames && namesEncoding === UTF8) {
      ctx.warn(
        `Some names are not UTF-8. Name their encoding, as in ${ctx.view.args({ name_encoding: "gbk" })}.`,
      );
    }
    const list = names.map((name) => `${name.replaceAll("\n", "\\n")}\n`).join("");
    return {
      source: memorySource(utf8(list)),
      form: PLAIN,
      archive: { ...facts, content_kind: "jar_entry_list" },
    };
  }
  const form = await formOf(bytes, encodingFor(join(path, jar_entry!), ctx, encoding));
  const raw_size_bytes = bytes.length;
  if (!isBinary(bytes, form)) {
    const archive = {
      ...facts,
      content_kind: "text",
      content_encoding: form.encoding.name,
      raw_size_bytes,
    } as const;
    return { source: memorySource(bytes), form, archive };
  }
  return {
    source: memorySource(utf8(binary_encoding === "hex" ? bytes.toHex() : bytes.toBase64())),
    form: PLAIN,
    archive: { ...facts, content_kind: "binary", content_encoding: binary_encoding, raw_size_bytes },
  };
}
