import type { Pacer } from "#base/async/waiting.ts";

const LINE_FACTOR = 0x01000193;
const RUN_FACTOR = 0x9e3779b1;
const LINES_PER_CHECK = 4096;

function hashOfLine(line: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < line.length; at++) hash = Math.imul(hash ^ line.charCodeAt(at), LINE_FACTOR);
  return hash ^ hash >>> 15;
}

/**
 * Finds runs of lines in a file by a rolling hash. One pass over the file serves all runs of one length,
 * so that many hunks take linear time however repetitive the file is.
 */
export class LineRuns {
  readonly #runsByLength: Map<number, string[][]>;
  /** By length, then by hash, the indexes at which a run starts. */
  readonly #places = new Map<number, Map<number, number[]>>();
  #lineHashes: Int32Array | undefined;

  /** `runs` are all that will be asked for. Lines are compared as `normalise` gives them. */
  constructor(
    private readonly lineAt: (index: number) => string,
    private readonly lineCount: number,
    runs: string[][],
    private readonly normalise: (line: string) => string,
    private readonly pacer: Pacer,
  ) {
    this.#runsByLength = Map.groupBy(runs, (run) => run.length);
  }

  /** The rising indexes at which the run may start. `isAt` rules out those where only the hash is equal. */
  async candidates(run: string[]): Promise<number[]> {
    if (!this.#places.has(run.length)) this.#places.set(run.length, await this.#scan(run.length));
    return this.#places.get(run.length)!.get(this.#hashOf(run))!;
  }

  isAt(run: string[], index: number): boolean {
    return index >= 0 && index + run.length <= this.lineCount &&
      run.every((line, offset) => this.normalise(line) === this.normalise(this.lineAt(index + offset)));
  }

  #hashOf(run: string[]): number {
    return run.reduce((hash, line) => Math.imul(hash, RUN_FACTOR) + hashOfLine(this.normalise(line)) | 0, 0);
  }

  async #hashLines(): Promise<Int32Array> {
    const hashes = new Int32Array(this.lineCount);
    for (let index = 0; index < hashes.length; index++) {
      if (index % LINES_PER_CHECK === 0 && this.pacer.isOver) await this.pacer.pass();
      hashes[index] = hashOfLine(this.normalise(this.lineAt(index)));
    }
    return hashes;
  }

  async #scan(length: number): Promise<Map<number, number[]>> {
    const hashes = this.#lineHashes ??= await this.#hashLines();
    const places = new Map(this.#runsByLength.get(length)!.map((run) => [this.#hashOf(run), [] as number[]]));
    let leavingFactor = 1;
    for (let power = 0; power < length; power++) leavingFactor = Math.imul(leavingFactor, RUN_FACTOR);
    for (let [index, hash] = [0, 0]; index < hashes.length; index++) {
      if (index % LINES_PER_CHECK === 0 && this.pacer.isOver) await this.pacer.pass();
      const leaving = index < length ? 0 : Math.imul(hashes[index - length], leavingFactor);
      hash = Math.imul(hash, RUN_FACTOR) + hashes[index] - leaving | 0;
      if (index >= length - 1) places.get(hash)?.push(index - length + 1);
    }
    return places;
  }
}
