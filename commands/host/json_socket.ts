import { sleep } from "#base/async/waiting.ts";
import { recordsOf } from "#base/text/splitter.ts";
import { utf8 } from "#base/text/strings.ts";

const LOOPBACK = "127.0.0.1";
const READ_BYTES = 64 * 1024;
const RETRY_ACCEPT_MS = 50;

/** An address is a socket's path, or `127.0.0.1:PORT`. */
function portOf(address: string): number | undefined {
  return address.startsWith(`${LOOPBACK}:`) ? Number(address.slice(LOOPBACK.length + 1)) : undefined;
}

/** JSON lines in both directions. A broken connection reads as its end, and writes to it are dropped. */
export class JsonSocket<Incoming, Outgoing> {
  /** The connection is closed when more than this has come in. */
  maxBytes = Infinity;
  readonly #connection: Deno.Conn;
  readonly #messages: AsyncGenerator<Incoming, undefined> = this.#read();
  /** A long message takes several writes, so each waits for the one before it. */
  #sent: Promise<void> = Promise.resolve();
  #isClosed = false;

  private constructor(connection: Deno.Conn) {
    this.#connection = connection;
    if (connection.localAddr.transport === "tcp") (connection as Deno.TcpConn).setNoDelay();
  }

  /** Undefined if nobody listens there. */
  static async dial<Incoming, Outgoing>(
    address: string,
  ): Promise<JsonSocket<Incoming, Outgoing> | undefined> {
    const port = portOf(address);
    try {
      return new JsonSocket(
        port === undefined
          ? await Deno.connect({ transport: "unix", path: address })
          : await Deno.connect({ hostname: LOOPBACK, port }),
      );
    } catch {
      return undefined;
    }
  }

  /** Hands each connection to `take`. The address that it returns has the real port in place of 0. */
  static listen<Incoming, Outgoing>(
    address: string,
    take: (socket: JsonSocket<Incoming, Outgoing>) => unknown,
  ): { address: string; close(): void } {
    const port = portOf(address);
    const listener = port === undefined
      ? Deno.listen({ transport: "unix", path: address })
      : Deno.listen({ hostname: LOOPBACK, port });
    let isOpen = true;
    (async () => {
      while (isOpen) {
        // Accepting fails when a caller has already hung up, or while there are no free handles.
        await listener.accept().then((connection) => void take(new JsonSocket(connection)))
          .catch(() => sleep(isOpen ? RETRY_ACCEPT_MS : 0));
      }
    })();
    return {
      address: "port" in listener.addr ? `${LOOPBACK}:${listener.addr.port}` : address,
      close(): void {
        isOpen = false;
        listener.close();
      },
    };
  }

  /** The next message, or undefined once the other side has gone. */
  async receive(): Promise<Incoming | undefined> {
    return (await this.#messages.next()).value;
  }

  /** Resolves when the system has taken it, so a slow reader slows the sender. */
  send(message: Outgoing): Promise<void> {
    const bytes = utf8(`${JSON.stringify(message)}\n`);
    return this.#sent = this.#sent.then(async () => {
      for (let done = 0; done < bytes.length;) done += await this.#connection.write(bytes.subarray(done));
    }).catch(() => {});
  }

  close(): void {
    if (!this.#isClosed) this.#connection.close();
    this.#isClosed = true;
  }

  async *#text(): AsyncGenerator<string> {
    const [buffer, decoder] = [new Uint8Array(READ_BYTES), new TextDecoder()];
    for (let count, total = 0; (count = await this.#connection.read(buffer)) !== null;) {
      if ((total += count) > this.maxBytes) return;
      yield decoder.decode(buffer.subarray(0, count), { stream: true });
    }
  }

  async *#read(): AsyncGenerator<Incoming, undefined> {
    try {
      for await (const line of recordsOf(this.#text())) yield JSON.parse(line);
    } catch {
      // A reset, or a line that is not JSON, ends the connection as a hang-up does.
    }
    this.close();
  }
}
