/** Cuts text that arrives in chunks into the records between separators. */
export class Splitter {
  #unfinished = "";

  /** `separator` is one character. */
  constructor(private readonly separator: string = "\n") {}

  /** What has come since the last separator. */
  get unfinished(): string {
    return this.#unfinished;
  }

  /** The records that this chunk completes. Only the chunk is searched, so a long record costs linear time. */
  push(chunk: string): string[] {
    const records = chunk.split(this.separator);
    records[0] = this.#unfinished + records[0];
    this.#unfinished = records.pop()!;
    return records;
  }

  /** Forgets the unfinished record, as when it has grown too long to keep. */
  discard(): void {
    this.#unfinished = "";
  }
}

/** Each record of a stream of text that a separator has ended. */
export async function* recordsOf(chunks: AsyncIterable<string>, separator?: string): AsyncGenerator<string> {
  const splitter = new Splitter(separator);
  for await (const chunk of chunks) yield* splitter.push(chunk);
}
