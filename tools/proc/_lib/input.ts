import { ToolError } from "#base/errors.ts";
import { formatBytes } from "#base/text/strings.ts";

export const MAX_QUEUED_BYTES = 64 * 1024 * 1024;

/** A background process's stdin, which queues what the process has not read yet. */
export class Input {
  isClosed = false;
  queuedBytes = 0;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;

  constructor(stdin: WritableStream<Uint8Array>) {
    this.#writer = stdin.getWriter();
  }

  /** Resolves to true once the process has taken the bytes, and to false if it never will. */
  send(bytes: Uint8Array): Promise<boolean> {
    if (this.queuedBytes + bytes.length > MAX_QUEUED_BYTES) {
      const cause = `At most ${formatBytes(MAX_QUEUED_BYTES)} may wait for a process to read them.`;
      throw new ToolError("too_large", cause, "Send less, or pass a file as an argument.");
    }
    this.queuedBytes += bytes.length;
    return this.#writer.write(bytes).then(() => true, () => false)
      .finally(() => this.queuedBytes -= bytes.length);
  }

  /** What is queued still arrives. */
  close(): void {
    if (!this.isClosed) this.#writer.close().catch(() => {});
    this.isClosed = true;
  }

  discard(): void {
    this.#writer.abort().catch(() => {});
  }
}
