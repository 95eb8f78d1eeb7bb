import { lstat } from "#base/files/entries.ts";
import { lastState } from "#base/text/redraws.ts";
import { Splitter } from "#base/text/splitter.ts";
import { formatBytes, utf8 } from "#base/text/strings.ts";
import type { Channel, View } from "../../../tool.ts";
import { LOG_FILE_BYTES, LogFile } from "./log_file.ts";
import { PlainText } from "./plain_text.ts";

/** How much of a log's end stays in memory. */
export const LOG_BYTES = 4 * 1024 * 1024;
const PIECE_BYTES = 128 * 1024;

/** What a result says of the file that holds its output. */
export interface SavedLog {
  log_path?: string;
  /** Output that the file lacks. */
  log_dropped_bytes?: number;
  /** Why there is no file. */
  log_error?: string;
}

/**
 * The output of both streams as plain UTF-8, in order of arrival. Offsets count bytes from the start.
 * It goes to a file as well once `save` is called, or once it outgrows the memory.
 */
export class Log {
  /** Hears each stream's text as it is added. */
  onText: ((channel: Channel, text: string) => void) | undefined;
  #bytes = new Uint8Array(0);
  /** The offset of the buffer's first byte. */
  #base = 0;
  #length = 0;
  #isClosed = false;
  readonly #streams = new Map<Channel, PlainText>();
  #file: LogFile | undefined;
  /** The offset up to which the file has been written, and how much before that it lacks. */
  #written = { end: 0, lacking: 0 };
  #fileError: string | undefined;

  /** Without a folder it never makes a file. */
  constructor(private readonly folder?: string) {}

  get end(): number {
    return this.#base + this.#length;
  }

  /** The offset of the oldest output that is still in memory. */
  get start(): number {
    return Math.max(0, this.end - LOG_BYTES);
  }

  add(channel: Channel, chunk: Uint8Array): void {
    if (!this.#streams.has(channel)) this.#streams.set(channel, new PlainText());
    this.#append(channel, this.#streams.get(channel)!.next(chunk));
  }

  /** Call it when the streams have ended. */
  close(): void {
    for (const [channel, stream] of this.#streams) this.#append(channel, stream.end());
    this.#isClosed = true;
    this.#useFile((file) => this.#finishFile(file));
  }

  /** Puts the log in a file, where later output follows. */
  save(): SavedLog {
    if (this.#file && !lstat(this.#file.path)) {
      // It was pruned, so a new one gets what is left.
      this.#file.close();
      this.#file = undefined;
    }
    this.#openFile();
    if (!this.#file) return this.#fileError ? { log_error: this.#fileError } : {};
    const lacking = this.#written.lacking + this.end - this.#written.end;
    return { log_path: this.#file.path, ...lacking > 0 && { log_dropped_bytes: lacking } };
  }

  /** The nearest offset at or after this one at which a kept character starts. */
  align(offset: number): number {
    let at = Math.min(Math.max(offset, this.start), this.end);
    while (at < this.end && (this.#bytes[at - this.#base] & 0xc0) === 0x80) at++;
    return at;
  }

  /** The whole characters between two offsets. */
  text(from: number, to: number = this.end): string {
    const bytes = this.#bytes.subarray(this.align(from) - this.#base, this.align(to) - this.#base);
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  }

  /** The lines from an offset on, in batches and each in its last state. From beyond the memory, it gives them all. */
  async *lines(from = 0): AsyncGenerator<string[]> {
    const splitter = new Splitter();
    for await (const text of this.#pieces(from)) {
      const lines = splitter.push(text);
      if (splitter.unfinished.length > LOG_BYTES) lines.push(...splitter.push("\n"));
      yield lines.map((line) => lastState(line).text);
    }
    if (splitter.unfinished !== "") yield [lastState(splitter.unfinished).text];
  }

  async *#pieces(from: number): AsyncGenerator<string> {
    const path = from < this.start && this.save().log_path;
    if (path) return yield* (await Deno.open(path)).readable.pipeThrough(new TextDecoderStream());
    if (from < this.start) yield `[... ${this.start - from} bytes dropped ...]\n`;
    for (let at = Math.max(from, this.start), end = this.end; at < end; at += PIECE_BYTES) {
      yield this.text(at, Math.min(at + PIECE_BYTES, end));
    }
  }

  #append(channel: Channel, text: string): void {
    this.onText?.(channel, text);
    const added = utf8(text);
    if (this.end + added.length > LOG_BYTES) this.#openFile();
    if (this.#written.end === this.end && this.end < LOG_FILE_BYTES) {
      this.#useFile((file) => file.write(text));
      this.#written.end += added.length;
    }
    if (this.#length + added.length > this.#bytes.length) {
      const kept = this.#bytes.subarray(this.start - this.#base, this.#length);
      const size = Math.ceil((kept.length + added.length) * 1.5);
      if (size > this.#bytes.length) this.#bytes = new Uint8Array(Math.ceil(size * 1.1));
      this.#bytes.set(kept);
      [this.#base, this.#length] = [this.start, kept.length];
    }
    this.#bytes.set(added, this.#length);
    this.#length += added.length;
  }

  #openFile(): void {
    if (this.#file || this.#fileError || !this.folder) return;
    try {
      this.#file = new LogFile(this.folder);
    } catch (error) {
      this.#fileError = (error as Error).message;
    }
    this.#written = { end: 0, lacking: 0 };
    this.#useFile((file) => this.#isClosed ? this.#finishFile(file) : this.#catchUp(file));
  }

  #finishFile(file: LogFile): void {
    this.#catchUp(file);
    file.close();
  }

  /** Writes what the memory holds and the file does not, after a line for what neither holds. */
  #catchUp(file: LogFile): void {
    const from = this.align(this.#written.end);
    const gap = from - this.#written.end;
    file.write((gap > 0 ? `\n[... ${gap} bytes dropped ...]\n` : "") + this.text(from));
    this.#written = { end: this.end, lacking: this.#written.lacking + gap };
  }

  /** A full disk costs the file, and never the command. */
  #useFile(work: (file: LogFile) => void): void {
    if (!this.#file) return;
    try {
      work(this.#file);
    } catch (error) {
      this.#fileError = (error as Error).message;
      this.#file.discard();
      this.#file = undefined;
    }
  }
}

/** Where the output is, and how to read it. */
export function describeLog({ log_path, log_dropped_bytes, log_error }: SavedLog, view: View): string {
  if (!log_path) return log_error ? `No log could be written: ${log_error}` : "";
  const readers = `for ${view.tool("fs_search_text")} or ${view.tool("fs_read_text")}`;
  return log_dropped_bytes
    ? `The log lacks ${log_dropped_bytes} bytes (its limit is ${
      formatBytes(LOG_FILE_BYTES)
    }); the rest, ${readers}: ${log_path}`
    : `The whole log, ${readers}: ${log_path}`;
}
