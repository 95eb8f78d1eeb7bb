import { ToolError } from "#base/errors.ts";
import { stat, UnreachableName } from "#base/files/entries.ts";
import {
  commandLinesOf,
  encodingArgs,
  ripgrep,
  type Selection,
  sortByPath,
} from "../../../_engines/search/mod.ts";
import { isBinary } from "../../../_engines/text/mod.ts";
import { startOfFile } from "./file_start.ts";
import type { FileHits, Scan, ScanOptions, Skipped } from "./hits.ts";
import { COUNT_ARGS, countReader, JSON_ARGS, jsonReader, type OutputHandlers } from "./ripgrep_output.ts";

/** Beyond this a parallel walk, whose output must be held and sorted, gives way to an ordered one. */
const MAX_HELD_CHARS = 16 * 1024 * 1024;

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
      const found = await this.#walkInParallel();
      this.filesWithHits = found?.length;
      if (found) return yield* sortByPath(found, (file) => file.relative);
    }
    this.scanned = this.skipped.length = selection.problems.length = 0;
    yield* this.#searchInOrder();
  }

  #encodingOf(relative: string): string {
    return this.selection.encodingOf(relative, this.options.encoding);
  }

  /** ripgrep reads all files of one run in one encoding. So there is a walk for each, which counts for its own files. */
  async #walkInParallel(): Promise<FileHits[] | undefined> {
    const { selection } = this;
    const found = new Map<string, FileHits>();
    let held = 0;
    for (const encoding of selection.encodings(this.options.encoding)) {
      const isWanted = (relative: string) =>
        selection.keeps(relative) && this.#encodingOf(relative) === encoding;
      this.scanned = selection.problems.length = 0;
      const read = this.#reader(false, {
        file: (file) => isWanted(file.relative) && found.set(file.relative, file),
        binary: (relative) => isWanted(relative) && this.skipped.push({ relative, reason: "binary" }),
        summary: (filesSearched) => this.scanned += filesSearched,
      });
      for await (const records of selection.search([...this.#args, ...encodingArgs(encoding)!], "\n")) {
        for (const record of records) {
          held += record.length;
          read.line(record);
        }
        if (held > MAX_HELD_CHARS) return undefined;
      }
      read.end();
    }
    for (const relative of await selection.missedByRipgrep()) {
      if (found.has(relative) && await this.#isCountOfBinary(relative)) found.delete(relative);
    }
    return [...found.values()];
  }

  async *#searchInOrder(): AsyncGenerator<FileHits> {
    const { selection, options: { maxFiles, maxFileBytes } } = this;
    const all = await selection.files();
    this.stoppedAtMaxFiles = all.length > maxFiles;
    const files = all.slice(0, maxFiles).filter((relative) => {
      if (relative.includes("\ufffd") && !this.#canReach(relative)) return false;
      const isTooLarge = maxFileBytes < Infinity &&
        (stat(selection.absolute(relative))?.size ?? 0) > maxFileBytes;
      if (isTooLarge) this.skipped.push({ relative, reason: "larger than max_file_bytes" });
      return !isTooLarge;
    });
    const places = new Map(files.map((relative, index) => [relative, index]));
    const placeOf = ({ relative }: FileHits): number => places.get(relative)!;
    const groups = Map.groupBy(files, (relative) => this.#encodingOf(relative));
    for await (const file of merged([...groups].map((group) => this.#searchNamed(...group)), placeOf)) {
      this.scanned = placeOf(file) + 1;
      if (!await this.#isCountOfBinary(file.relative)) yield file;
    }
    this.scanned = files.length;
  }

  async *#searchNamed(encoding: string, files: string[]): AsyncGenerator<FileHits> {
    const { selection, options: { splitsFiles, signal } } = this;
    for (const batch of commandLinesOf(files)) {
      const ready: FileHits[] = [];
      const read = this.#reader(splitsFiles, {
        file: (file) => ready.push(file),
        binary: (relative) => this.skipped.push({ relative, reason: "binary" }),
        summary() {},
      });
      // With one thread, ripgrep keeps the order of its arguments.
      const args = ["--threads=1", "--no-mmap", "--no-ignore", ...this.#args, ...encodingArgs(encoding)!];
      const words = [...args, "--", ...batch.map((file) => `./${file}`)];
      for await (const records of ripgrep(words, selection.folder, "\n", signal, selection.problems)) {
        records.forEach(read.line);
        yield* ready.splice(0);
      }
      read.end();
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

  /** `end` throws if there was no summary, which ripgrep leaves out only if it could not start searching. */
  #reader(splits: boolean, given: OutputHandlers): { line(record: string): void; end(): void } {
    let sawSummary = false;
    const summary = (filesSearched: number): void => {
      sawSummary = true;
      given.summary(filesSearched);
    };
    const handlers = { ...given, summary };
    return {
      line: this.options.showsLines ? jsonReader(handlers, splits) : countReader(handlers),
      end: () => {
        if (sawSummary) return;
        const cause = this.selection.problems.at(-1) ?? "ripgrep ended early.";
        const code = /regex|PCRE2/.test(cause) ? "invalid_arguments" : "failed";
        throw new ToolError(code, `The search failed: ${cause.slice(-400)}`);
      },
    };
  }

  /** ripgrep counts in a binary file that it is given by name, and does not say so. */
  async #isCountOfBinary(relative: string): Promise<boolean> {
    if (this.options.showsLines) return false;
    const { start, form } = await startOfFile(this.selection.absolute(relative), this.#encodingOf(relative));
    if (!isBinary(start, form)) return false;
    this.skipped.push({ relative, reason: "binary" });
    return true;
  }
}

/** The items of several generators in rising order, in which each of them gives its own. */
async function* merged<Item>(
  all: AsyncGenerator<Item>[],
  placeOf: (item: Item) => number,
): AsyncGenerator<Item> {
  try {
    const heads: IteratorResult<Item>[] = [];
    for (const each of all) heads.push(await each.next());
    while (heads.some(({ done }) => !done)) {
      const places = heads.map(({ done, value }) => done ? Infinity : placeOf(value));
      const first = places.indexOf(Math.min(...places));
      yield heads[first].value;
      heads[first] = await all[first].next();
    }
  } finally {
    await Promise.all(all.map((each) => each.return(undefined)));
  }
}
