import { Pacer } from "#base/async/waiting.ts";
import type { TextForm } from "../../../_engines/text/mod.ts";
import { countingBuffer, countNewlines } from "./newline_counter.ts";
import type { ByteSource } from "./source.ts";

const BLOCK = countingBuffer.length;
const REMEMBERED_FILES = 16;

/** By file: the number of line ends before each block, as far as any read has gone. */
const remembered = new Map<string, number[]>();

function countsFor(key: string | undefined): number[] {
  if (key === undefined) return [0];
  const counts = remembered.get(key) ?? [0];
  remembered.delete(key);
  remembered.set(key, counts);
  if (remembered.size > REMEMBERED_FILES) remembered.delete(remembered.keys().next().value!);
  return counts;
}

/** Finds lines by number. Only LF ends a line, as for `grep -n`. */
export class LineIndex {
  readonly #counts: number[];
  readonly #blocks: number;
  readonly #newline: Uint8Array;

  constructor(
    private readonly source: ByteSource,
    private readonly form: TextForm,
    private readonly signal: AbortSignal,
  ) {
    this.#counts = countsFor(source.identity && `${source.identity} ${form.encoding.name}`);
    this.#blocks = Math.ceil(source.size / BLOCK);
    this.#newline = form.encoding.encode("\n");
  }

  /** Whether `lineCount` has little left to read. */
  get isNearlyComplete(): boolean {
    return this.#counts.length + 4 > this.#blocks;
  }

  async lineCount(): Promise<number> {
    await this.#extend(Infinity);
    const { source, form } = this;
    if (source.size <= form.bom.length) return 0;
    const last = source.slice(Math.max(0, source.size - this.#newline.length), this.#newline.length);
    return this.#counts.at(-1)! + (this.#nextLineStart(last, 0) > 0 ? 0 : 1);
  }

  /** Where a line starts, or the size if there is no such line. */
  async offsetOf(line: number): Promise<number> {
    if (line === 1) return this.form.bom.length;
    await this.#extend(line - 1);
    const block = this.#counts.findIndex((count) => count >= line - 1) - 1;
    if (block < 0) return this.source.size;
    const bytes = this.#read(block);
    let start = 0;
    for (let count = this.#counts[block]; count < line - 1; count++) {
      start = this.#nextLineStart(bytes, start);
    }
    return block * BLOCK + start;
  }

  /** Counts on until `lineEnds` have been passed. Calls may share the counts, so each turn starts from their end. */
  async #extend(lineEnds: number): Promise<void> {
    const counts = this.#counts;
    for (const pacer = new Pacer(this.signal); counts.length <= this.#blocks && counts.at(-1)! < lineEnds;) {
      const bytes = this.#read(counts.length - 1);
      let found = 0;
      if (this.#newline.length === 1) found = countNewlines(bytes.length);
      else for (let start = 0; (start = this.#nextLineStart(bytes, start)) > 0;) found++;
      counts.push(counts.at(-1)! + found);
      if (pacer.isOver) await pacer.pass();
    }
  }

  #read(block: number): Uint8Array {
    return countingBuffer.subarray(0, this.source.readAt(countingBuffer, block * BLOCK));
  }

  /** The offset after the next line end, or 0. In a wide encoding, byte 0A can also be part of another character. */
  #nextLineStart(bytes: Uint8Array, from: number): number {
    const newline = this.#newline;
    for (let at = bytes.indexOf(0x0a, from); at >= 0; at = bytes.indexOf(0x0a, at + 1)) {
      const unit = at - at % newline.length;
      if (newline.length === 1 || newline.every((byte, index) => bytes[unit + index] === byte)) {
        return unit + newline.length;
      }
    }
    return 0;
  }
}
