import { utf8 } from "../../../policy/_base/text.ts";
import { continuationBytes, plainOutput } from "./capture.ts";
import type { Channel } from "../../_engines/process/child.ts";

export const LOG_BYTES = 4 * 1024 * 1024;

/** The start of a colour code, or a CR whose LF may be in the next chunk. */
// deno-lint-ignore no-control-regex
const UNFINISHED = /(?:\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?|[ -/]*)|\r{1,2})$/;
const MAX_UNFINISHED = 512;

/** The latest output of both streams as plain UTF-8, in order of arrival. Offsets count bytes from the start. */
export class Log {
  #bytes = new Uint8Array(4096);
  /** The offset of the buffer's first byte. */
  #base = 0;
  #length = 0;
  readonly #streams = {
    stdout: { decoder: new TextDecoder(), held: "" },
    stderr: { decoder: new TextDecoder(), held: "" },
  };

  get end(): number {
    return this.#base + this.#length;
  }

  /** The offset of the oldest output that is still kept. */
  get start(): number {
    return Math.max(0, this.end - LOG_BYTES);
  }

  add(channel: Channel, chunk: Uint8Array): void {
    const stream = this.#streams[channel];
    const text = stream.held + stream.decoder.decode(chunk, { stream: true });
    stream.held = text.slice(-MAX_UNFINISHED).match(UNFINISHED)?.[0] ?? "";
    this.#append(text.slice(0, text.length - stream.held.length));
  }

  /** Call it when the streams have ended. */
  close(): void {
    for (const { held, decoder } of Object.values(this.#streams)) this.#append(held + decoder.decode());
  }

  /** The nearest offset at or after this one at which a kept character starts. */
  align(offset: number): number {
    const kept = Math.min(Math.max(offset, this.start), this.end);
    return kept + continuationBytes(this.#bytes.subarray(kept - this.#base, this.#length));
  }

  /** The whole characters between two offsets. */
  text(from: number, to: number = this.end): string {
    const bytes = this.#bytes.subarray(this.align(from) - this.#base, this.align(to) - this.#base);
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  }

  #append(raw: string): void {
    const added = utf8(plainOutput(raw));
    if (this.#length + added.length > this.#bytes.length) {
      const kept = this.#bytes.subarray(this.start - this.#base, this.#length);
      const size = Math.ceil((kept.length + added.length) * 1.5);
      if (size > this.#bytes.length * 1.1) this.#bytes = new Uint8Array(size);
      this.#bytes.set(kept);
      [this.#base, this.#length] = [this.start, kept.length];
    }
    this.#bytes.set(added, this.#length);
    this.#length += added.length;
  }
}
