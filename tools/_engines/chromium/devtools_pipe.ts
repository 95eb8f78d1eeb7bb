import type { Readable, Writable } from "node:stream";
import { Splitter } from "#base/text/splitter.ts";

interface DevToolsMessage {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

/**
 * The DevTools protocol over a browser's `--remote-debugging-pipe`: JSON messages, each ended by a NUL.
 * A window needs six commands, and importing Playwright for them would delay it by half a second.
 */
export class DevToolsPipe {
  readonly #toBrowser: Writable;
  readonly #replies = new Map<number, (reply: DevToolsMessage) => void>();
  readonly #listeners = new Map<string, (params: never) => void>();
  #lastId = 0;

  constructor(toBrowser: Writable, fromBrowser: Readable) {
    this.#toBrowser = toBrowser;
    // A broken pipe means that the browser has ended, which its owner learns from the process.
    for (const stream of [toBrowser, fromBrowser]) stream.on("error", () => {});
    const splitter = new Splitter("\0");
    fromBrowser.setEncoding("utf8").on("data", (chunk: string) => {
      for (const text of splitter.push(chunk)) this.#receive(JSON.parse(text));
    });
  }

  /** Never settles if the browser ends first, so race it against that. */
  send<Result = unknown>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    const id = ++this.#lastId;
    this.#toBrowser.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return new Promise((resolve, reject) => {
      this.#replies.set(
        id,
        ({ result, error }) =>
          error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result as Result),
      );
    });
  }

  /** Sets the one listener for an event. */
  on<Params>(event: string, listener: (params: Params) => void): void {
    this.#listeners.set(event, listener);
  }

  #receive(message: DevToolsMessage): void {
    if (message.id === undefined) return this.#listeners.get(message.method!)?.(message.params as never);
    this.#replies.get(message.id)?.(message);
    this.#replies.delete(message.id);
  }
}
