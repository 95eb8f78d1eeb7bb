import { Buffer } from "node:buffer";
import { unzipSync, zipSync } from "fflate";

/**
 * The XML parts of an Office file by name, to be amended where a library would drop something without a trace.
 * Each character is one byte, so whatever is not amended stays as it is.
 */
export function unpackParts(bytes: Uint8Array): Map<string, string> {
  const entries = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/i.test(name) });
  return new Map(Object.entries(entries).map(([name, xml]) => [name, Buffer.from(xml).toString("latin1")]));
}

export function packParts(
  parts: Map<string, string>,
  amend: (xml: string, name: string) => string,
): Uint8Array {
  const entries = [...parts].map(([name, xml]) => [name, Buffer.from(amend(xml, name), "latin1")]);
  return zipSync(Object.fromEntries(entries), { level: 0 });
}
