// Keeps the text of the documents that were read last, so that a server parses each once for all its pages.
import { type Extract, type ExtractRequest, PART_GAP } from "./extract.ts";
import { readDocument } from "./reader.ts";

const MAX_DOCUMENTS = 8;
const MAX_CHARACTERS = 64_000_000;
const KEPT_FOR_MS = 15 * 60_000;

export interface DocumentText extends Omit<Extract, "parts"> {
  text: string;
  /** Of each page, sheet or cell: its number, and the offset at which the next one starts. */
  parts: { number?: number; end: number }[];
}

type Wanted = Omit<ExtractRequest, "skip" | "enough">;

/** Least recently used first. */
const kept = new Map<string, { version: string; document: DocumentText }>();
let expiry: ReturnType<typeof setTimeout> | undefined;

/**
 * The document's text, which reaches beyond `length` if it is that long. `hasChanged` says that the file is no
 * longer the one that an earlier call read.
 */
export async function documentText(
  wanted: Wanted,
  { size, mtime, ctime, ino }: Deno.FileInfo,
  length: number,
  signal: AbortSignal,
): Promise<DocumentText & { hasChanged: boolean }> {
  const key = JSON.stringify([wanted.path, wanted.pages, wanted.sheet]);
  const version = JSON.stringify([size, mtime, ctime, ino]);
  const earlier = kept.get(key);
  let document = earlier?.version === version ? earlier.document : undefined;
  if (!document || (document.hasMore && document.text.length <= length)) {
    const enough = length === Infinity ? null : length - (document?.text.length ?? 0);
    document = continued(
      document,
      await readDocument({ ...wanted, skip: document?.parts.length ?? 0, enough }, signal),
    );
  }
  kept.delete(key);
  kept.set(key, { version, document });
  dropOldest();
  return { ...document, hasChanged: earlier !== undefined && earlier.version !== version };
}

function continued(start: DocumentText | undefined, extract: Extract): DocumentText {
  let end = start?.parts.at(-1)?.end ?? 0;
  const parts = extract.parts.map(({ number, text }) => ({
    number,
    end: end += text.length + PART_GAP.length,
  }));
  const texts = [start ?? [], extract.parts].flat().map(({ text }) => text);
  return { ...extract, text: texts.join(PART_GAP), parts: [...start?.parts ?? [], ...parts] };
}

/** The newest stays, however long it is. */
function dropOldest(): void {
  const characters = (): number => kept.values().reduce((sum, { document }) => sum + document.text.length, 0);
  for (const key of [...kept.keys()].slice(0, -1)) {
    if (kept.size > MAX_DOCUMENTS || characters() > MAX_CHARACTERS) kept.delete(key);
  }
  clearTimeout(expiry);
  expiry = setTimeout(() => kept.clear(), KEPT_FOR_MS);
  Deno.unrefTimer(expiry);
}
