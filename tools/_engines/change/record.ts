// One change on disk: a line of JSON (the summary), a second line (the body), the bytes that
// `storedSizes` gives for each step in order, one byte for each step begun, and one more once all are done.
import { ToolError } from "../../../policy/_base/errors.ts";
import { utf8 } from "../../../policy/_base/text.ts";
import { type FileRange, writeFully } from "./content.ts";
import { type Step, storedSizes } from "./steps.ts";

export const JOURNAL_FORMAT = 1;

export interface Summary {
  format: number;
  id: string;
  /** ISO 8601. */
  time: string;
  tool: string;
  workspace: string;
  undoes?: string;
  /** It leaves the journal once it is whole. */
  permanent?: boolean;
  /** The first few; the steps have them all. */
  paths: string[];
  path_count: number;
}

export interface Body {
  steps: Step[];
  discards: string[];
}

export interface StoredChange extends Body {
  summary: Summary;
  /** By step: where its old and its new bytes are. */
  stored: [before: FileRange, after: FileRange][];
  marksStart: number;
  /** Negative while the record itself is incomplete; above the number of steps once they are all done. */
  begun: number;
}

const WRITE_BUFFER = 256 * 1024;
const MARK = new Uint8Array([0x2e]);
const buffer = new Uint8Array(WRITE_BUFFER);

/** Writes one record. Commits take turns, so all writers share one buffer. */
export class RecordWriter {
  readonly #file: Deno.FsFile;
  #buffered = 0;
  size = 0;

  constructor(path: string) {
    this.#file = Deno.openSync(path, { createNew: true, write: true, mode: 0o600 });
  }

  start(summary: Summary, body: Body): void {
    this.add(utf8(`${JSON.stringify(summary)}\n${JSON.stringify(body)}\n`));
  }

  add(bytes: Uint8Array): void {
    this.size += bytes.length;
    if (this.#buffered + bytes.length > WRITE_BUFFER) this.flush();
    if (bytes.length > WRITE_BUFFER) return writeFully(this.#file, bytes);
    buffer.set(bytes, this.#buffered);
    this.#buffered += bytes.length;
  }

  flush(): void {
    writeFully(this.#file, buffer.subarray(0, this.#buffered));
    this.#buffered = 0;
  }

  /** Notes that the next step begins, or after the last one that the change is whole. */
  mark(): void {
    writeFully(this.#file, MARK);
  }

  close(): void {
    this.#file.close();
  }
}

/** The first lines of a file and the offset after them, or undefined if it ends before they do. */
function readLines(path: string, count: number): { lines: string[]; end: number; size: number } | undefined {
  using file = Deno.openSync(path);
  const { size } = file.statSync();
  for (let length = 4096;; length *= 8) {
    const bytes = new Uint8Array(Math.min(length, size));
    file.seekSync(0, Deno.SeekMode.Start);
    for (let filled = 0; filled < bytes.length;) filled += file.readSync(bytes.subarray(filled)) ?? Infinity;
    let end = 0;
    for (let line = 0; line < count && (line === 0 || end > 0); line++) end = bytes.indexOf(0x0a, end) + 1;
    if (end > 0) return { lines: new TextDecoder().decode(bytes.subarray(0, end)).split("\n"), end, size };
    if (length >= size) return undefined;
  }
}

/** Undefined for a record that was cut short or damaged. */
export function readSummary(path: string): Summary | undefined {
  return parse(readLines(path, 1)?.lines[0]);
}

/** Undefined for a record that was cut short or damaged before its stored bytes. */
export function readChange(path: string): StoredChange | undefined {
  const head = readLines(path, 2);
  const summary = parse<Summary>(head?.lines[0]);
  if (summary && summary.format > JOURNAL_FORMAT) {
    throw new ToolError(
      "unsupported",
      `Change ${summary.id} was recorded by a newer codextools.`,
      "Use that version.",
    );
  }
  const body = parse<Body>(head?.lines[1]);
  if (!head || !summary || !body) return undefined;
  let offset = head.end;
  const range = (size: number): FileRange => ({ file: path, offset: (offset += size) - size, size });
  const stored = body.steps.map((step) => storedSizes(step).map(range) as [FileRange, FileRange]);
  return { summary, ...body, stored, marksStart: offset, begun: head.size - offset };
}

function parse<Value>(line: string | undefined): Value | undefined {
  try {
    return JSON.parse(line!);
  } catch {
    return undefined;
  }
}
