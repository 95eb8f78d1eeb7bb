// node:net, because it also speaks named pipes, at which a host of version 1.0 listens on Windows.
import type { Socket } from "node:net";
import { recordsOf } from "#base/text/splitter.ts";

/** An address as node:net takes it. */
export function endpointOf(address: string): { host: string; port: number } | { path: string } {
  const [, host, port] = address.match(/^(127\.0\.0\.1):(\d+)$/) ?? [];
  return host ? { host, port: Number(port) } : { path: address };
}

/** JSON lines in both directions. A broken connection reads as its end, and writes to it are dropped. */
export class JsonSocket<Incoming, Outgoing> {
  readonly #socket: Socket;
  readonly #messages: AsyncGenerator<Incoming, undefined>;

  constructor(socket: Socket) {
    this.#socket = socket.on("error", () => {}).setEncoding("utf8").setNoDelay();
    this.#messages = this.#read();
  }

  /** Undefined if nobody listens there. */
  static async dial<Incoming, Outgoing>(
    address: string,
  ): Promise<JsonSocket<Incoming, Outgoing> | undefined> {
    const socket = (await import("node:net")).connect(endpointOf(address));
    return await new Promise((resolve) => {
      socket.once("connect", () => resolve(new JsonSocket(socket))).once("error", () => resolve(undefined));
    });
  }

  /** The next message, or undefined once the other side has gone. */
  async receive(): Promise<Incoming | undefined> {
    return (await this.#messages.next()).value;
  }

  /** Resolves when the system has taken it, so a slow reader slows the sender. */
  send(message: Outgoing): Promise<void> {
    if (!this.#socket.writable) return Promise.resolve();
    return new Promise((resolve) => this.#socket.write(`${JSON.stringify(message)}\n`, () => resolve()));
  }

  close(): void {
    this.#socket.destroy();
  }

  async *#read(): AsyncGenerator<Incoming, undefined> {
    try {
      for await (const line of recordsOf(this.#socket)) yield JSON.parse(line);
    } catch {
      this.close();
    }
  }
}
