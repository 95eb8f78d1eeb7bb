import { countLineEnds } from "./splice.ts";

/** The lines of a text by index, at four bytes a line: a string for each would take many times the text's size. */
export class Lines {
  /** A final newline starts no further line. */
  readonly length: number;
  readonly #starts: Uint32Array;

  constructor(readonly text: string) {
    this.length = countLineEnds(text) + Number(text !== "" && !text.endsWith("\n"));
    this.#starts = new Uint32Array(this.length + 1);
    for (let index = 1; index <= this.length; index++) {
      this.#starts[index] = text.indexOf("\n", this.#starts[index - 1]) + 1 || text.length;
    }
  }

  /** Where a line starts. For the index after the last line, that is the end of the text. */
  startOf(index: number): number {
    return this.#starts[index];
  }

  /** "\n", "\r\n", or "" for a last line without one and for no line at all. */
  endingOf(index: number): string {
    const end = this.#starts[index + 1];
    if (index < 0 || this.text[end - 1] !== "\n") return "";
    return this.text[end - 2] === "\r" ? "\r\n" : "\n";
  }

  /** A line without its ending. */
  at(index: number): string | undefined {
    if (index < 0 || index >= this.length) return undefined;
    return this.text.slice(this.#starts[index], this.#starts[index + 1] - this.endingOf(index).length);
  }

  slice(from: number, to: number): string[] {
    return Array.from({ length: Math.min(to, this.length) - from }, (_, offset) => this.at(from + offset)!);
  }
}
