import { ToolError } from "../../../../policy/_base/errors.ts";
import { IS_WINDOWS } from "../../../../policy/_base/platform.ts";
import { isAscii, utf8 } from "../../../../policy/_base/text.ts";
import { stat, UnreachableName } from "../../../../policy/_base/entries.ts";
import { UTF8 } from "../../../_engines/text/encoding.ts";
import { endsLinesWithCr } from "../../../_engines/text/splice.ts";
import { ripgrep } from "../../../_engines/search/ripgrep.ts";
import { relativeOf, type Selection, sortByPath } from "../../../_engines/search/selection.ts";
import type { FileHits, HitLine, Scan, ScanOptions, Skipped } from "./hits.ts";

type Data = { text?: string; bytes?: string };

/** Beyond this a parallel walk, whose output must be held and sorted, gives way to an ordered one. */
const MAX_HELD_CHARS = 16 * 1024 * 1024;
const RECORDS_PER_PART = 5000;
const COMMAND_LINE_CHARS = IS_WINDOWS ? 20_000 : 100_000;

function textOf({ text, bytes }: Data): string {
  return text ?? UTF8.decode(Uint8Array.fromBase64(bytes!));
}

function parseLine(record: string): HitLine {
  const { type, data } = JSON.parse(record);
  const whole = textOf(data.lines);
  const text = whole.replace(/\r?\n$/, "");
  const bytes = data.lines.text !== undefined && isAscii(whole)
    ? undefined
    : data.lines.bytes
    ? Uint8Array.fromBase64(data.lines.bytes)
    : utf8(whole);
  let [byteOffset, offset] = [0, 0];
  const toOffset = (byte: number): number => {
    offset += bytes ? UTF8.decode(bytes.subarray(byteOffset, byte)).length : byte - byteOffset;
    byteOffset = byte;
    return Math.min(offset, text.length);
  };
  const ranges = data.submatches.map((
    { start, end }: { start: number; end: number },
  ) => [toOffset(start), toOffset(end)]);
  // ripgrep reports no range for an empty match at the end of a file that lacks its final newline.
  return {
    number: data.line_number,
    text,
    holdsCrEndings: endsLinesWithCr(whole),
    holdsInvalidBytes: data.lines.text === undefined,
    ranges: type !== "match" ? [] : ranges.length ? ranges : [[text.length, text.length]],
  };
}

/** Runs a search and gives the files with hits in path order, whatever their number, in bounded memory. */
export class RipgrepScan implements Scan {
  scanned = 0;
  filesWithHits: number | undefined;
  stoppedAtMaxFiles = false;
  readonly skipped: Skipped[] = [];

  readonly #args: string[];

  /** `args` say what to look for. */
  constructor(private readonly selection: Selection, args: string[], private readonly options: ScanOptions) {
    const { before, after, maxHits } = options;
    const cap = maxHits < Infinity ? [`--max-count=${maxHits}`] : [];
    this.#args = [...args, `--before-context=${before}`, `--after-context=${after}`, ...cap];
  }

  async *files(): AsyncGenerator<FileHits> {
    const { selection, options: { maxFiles, maxFileBytes } } = this;
    if (selection.isWalkable && maxFiles === Infinity && maxFileBytes === Infinity) {
      let found = await this.#walkInParallel();
      if (found && this.scanned === 0 && await selection.widenIfIgnored()) {
        found = await this.#walkInParallel();
      }
      this.filesWithHits = found?.length;
      if (found) return yield* sortByPath(found, (file) => file.relative);
    }
    this.scanned = this.skipped.length = selection.problems.length = 0;
    yield* this.#searchInOrder();
  }

  async #walkInParallel(): Promise<FileHits[] | undefined> {
    const found: FileHits[] = [];
    let held = 0;
    const read = this.#reader(false, (file) => this.selection.allows(file.relative) && found.push(file));
    for await (const records of this.selection.walk(["--json", ...this.#args], "\n")) {
      for (const record of records) {
        held += record.length;
        read(record);
      }
      if (held > MAX_HELD_CHARS) return undefined;
    }
    this.#requireSummary();
    return found;
  }

  async *#searchInOrder(): AsyncGenerator<FileHits> {
    const { selection, options: { maxFiles, maxFileBytes, splitsFiles, signal } } = this;
    const all = await selection.files();
    this.stoppedAtMaxFiles = all.length > maxFiles;
    const files = all.slice(0, maxFiles).filter((relative) => {
      if (relative.includes("\ufffd") && !this.#canReach(relative)) return false;
      const isTooLarge = maxFileBytes < Infinity &&
        (stat(selection.absolute(relative))?.size ?? 0) > maxFileBytes;
      if (isTooLarge) this.skipped.push({ relative, reason: "larger than max_file_bytes" });
      return !isTooLarge;
    });
    for (let next = 0; next < files.length;) {
      const [first, before] = [next, this.scanned];
      for (let chars = 0; next < files.length && chars < COMMAND_LINE_CHARS; next++) {
        chars += files[next].length + 5;
      }
      const batch = files.slice(first, next);
      const ready: FileHits[] = [];
      const read = this.#reader(splitsFiles, (file) => ready.push(file));
      // With one thread, ripgrep keeps the order of its arguments.
      const words = [
        "--json",
        "--threads=1",
        "--no-mmap",
        "--no-ignore",
        ...this.#args,
        "--",
        ...batch.map((file) => `./${file}`),
      ];
      for await (const records of ripgrep(words, selection.folder, "\n", signal, selection.problems)) {
        records.forEach(read);
        for (const file of ready.splice(0)) {
          this.scanned = before + batch.indexOf(file.relative) + 1;
          yield file;
        }
      }
      this.#requireSummary();
      this.scanned = before + batch.length;
    }
  }

  #canReach(relative: string): boolean {
    try {
      stat(this.selection.absolute(relative));
      return true;
    } catch (error) {
      if (!(error instanceof UnreachableName)) throw error;
      this.skipped.push({ relative, reason: "its name is not valid UTF-8" });
      return false;
    }
  }

  #sawSummary = false;

  /** ripgrep ends without a summary only if it could not start searching. */
  #requireSummary(): void {
    const cause = this.selection.problems.at(-1) ?? "ripgrep ended early.";
    if (!this.#sawSummary) {
      throw new ToolError(
        /regex|PCRE2/.test(cause) ? "invalid_arguments" : "failed",
        `The search failed: ${cause.slice(-400)}`,
      );
    }
  }

  #reader(splits: boolean, give: (file: FileHits) => void): (record: string) => void {
    let file = { relative: "", records: [] as string[] };
    const giveRecords = (hasMore: boolean): void => {
      const { relative, records } = file;
      give({ relative, count: records.length, hasMore, lines: () => records.map(parseLine) });
    };
    this.#sawSummary = false;
    return (record) => {
      if (record.startsWith('{"type":"begin"')) {
        file = { relative: relativeOf(textOf(JSON.parse(record).data.path)), records: [] };
      } else if (record.startsWith('{"type":"end"')) {
        if (record.includes('"binary_offset":null')) giveRecords(false);
        else if (this.selection.allows(file.relative)) {
          this.skipped.push({ relative: file.relative, reason: "binary" });
        }
      } else if (record.endsWith('"type":"summary"}') || record.startsWith('{"type":"summary"')) {
        this.#sawSummary = true;
        this.scanned = JSON.parse(record).data.stats.searches;
      } else if (file.records.push(record) >= RECORDS_PER_PART && splits) {
        giveRecords(true);
        file = { ...file, records: [] };
      }
    };
  }
}
