import { ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { stat, UnreachableName } from "#base/files/entries.ts";
import { ripgrep } from "../../../_engines/search/ripgrep.ts";
import { type Selection, sortByPath } from "../../../_engines/search/selection.ts";
import { isBinary } from "../../../_engines/text/binary.ts";
import { startOfFile } from "./file_start.ts";
import type { FileHits, Scan, ScanOptions, Skipped } from "./hits.ts";
import { COUNT_ARGS, countReader, JSON_ARGS, jsonReader, type OutputHandlers } from "./ripgrep_output.ts";

/** Beyond this a parallel walk, whose output must be held and sorted, gives way to an ordered one. */
const MAX_HELD_CHARS = 16 * 1024 * 1024;
const COMMAND_LINE_CHARS = IS_WINDOWS ? 20_000 : 100_000;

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
    const context = [`--before-context=${before}`, `--after-context=${after}`];
    this.#args = [...args, ...cap, ...options.showsLines ? [...JSON_ARGS, ...context] : COUNT_ARGS];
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
    for await (const records of this.selection.walk(this.#args, "\n")) {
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
          if (!await this.#isCountOfBinary(file)) yield file;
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

  #reader(splits: boolean, file: (file: FileHits) => void): (record: string) => void {
    this.#sawSummary = false;
    const handlers: OutputHandlers = {
      file,
      binary: (relative) =>
        this.selection.allows(relative) && this.skipped.push({ relative, reason: "binary" }),
      summary: (filesSearched) => {
        this.#sawSummary = true;
        this.scanned = filesSearched;
      },
    };
    return this.options.showsLines ? jsonReader(handlers, splits) : countReader(handlers);
  }

  /** ripgrep counts in a binary file that it is given by name, and does not say so. */
  async #isCountOfBinary({ relative }: FileHits): Promise<boolean> {
    if (this.options.showsLines) return false;
    const { start, form } = await startOfFile(this.selection.absolute(relative), this.options.encoding);
    if (!isBinary(start, form)) return false;
    this.skipped.push({ relative, reason: "binary" });
    return true;
  }
}
