import { PassThrough, Writable } from "node:stream";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ResponseError,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import { sleep, within } from "#base/async/waiting.ts";
import { Child, type Launch } from "../process/mod.ts";

const MAX_STDERR_CHARS = 800;
const MAX_MESSAGE_CHARS = 600;
const GOODBYE_MS = 1000;
/** ContentModified and ServerCancelled: the server was taking in a change, and wants the request again. */
const RETRY_CODES = [-32801, -32802];

/** What a server sends of its own accord. */
export interface ServerListener {
  answer(method: string, params: unknown): unknown;
  /** Throws if the notification says that the server can answer no more. */
  hear(method: string, params: unknown): void;
}

/** The server is alive, and answered a request with an error. */
export class DeclinedRequest extends ToolError {}

/** JSON-RPC with a server's process. Once that has ended, every wait fails with the reason. */
export class ServerConnection {
  readonly #ended = new AbortController();
  readonly #rpc: MessageConnection;

  static async start(name: string, launch: Launch, listener: ServerListener): Promise<ServerConnection> {
    const output = new PassThrough();
    const decoder = new TextDecoder();
    let stderr = "";
    const child = await Child.start(launch, "piped", (channel, chunk) => {
      if (channel === "stdout") output.write(chunk);
      else stderr = (stderr + decoder.decode(chunk, { stream: true })).slice(-MAX_STDERR_CHARS);
    });
    const connection = new ServerConnection(name, child, output, listener);
    child.done.then(({ code }) =>
      connection.#fail(
        `ended with exit code ${code}.${stderr.trim() && ` Its last output:\n${stderr.trim()}`}`,
      )
    );
    return connection;
  }

  private constructor(
    private readonly name: string,
    private readonly child: Child,
    output: PassThrough,
    listener: ServerListener,
  ) {
    const stdin = child.stdin.getWriter();
    // A write fails when the server is gone, which its exit then reports with the cause.
    const input = new Writable({
      write: (chunk, _, done) => void stdin.write(chunk).catch(() => {}).then(() => done()),
    });
    const reader = new StreamMessageReader(output);
    reader.partialMessageTimeout = 0;
    reader.onError((error) => this.#fail(`does not speak the protocol: ${shorten(error.message, 200)}`));
    this.#rpc = createMessageConnection(reader, new StreamMessageWriter(input));
    this.#rpc.onRequest((method, params) => listener.answer(method, params) ?? null);
    this.#rpc.onNotification((method, params) => {
      try {
        listener.hear(method, params ?? {});
      } catch (error) {
        this.#fail(`has failed: ${shorten((error as Error).message, MAX_MESSAGE_CHARS)}`);
      }
    });
    this.#rpc.onUnhandledProgress((params) => listener.hear("$/progress", params));
    this.#rpc.listen();
  }

  /** Resolves once its processes are gone. */
  get exited(): Promise<unknown> {
    return this.child.done;
  }

  get hasEnded(): boolean {
    return this.#ended.signal.aborted || this.child.hasExited;
  }

  notify(method: string, params: object): void {
    if (!this.hasEnded) this.#rpc.sendNotification(method, params).catch(() => {});
  }

  async request<Result>(method: string, params: object, signal: AbortSignal): Promise<Result> {
    while (true) {
      try {
        return await this.#send<Result>(method, params, AbortSignal.any([signal, this.#ended.signal]));
      } catch (error) {
        if (!(error instanceof ResponseError)) throw error;
        const message = shorten(error.message.trim(), MAX_MESSAGE_CHARS);
        if (!RETRY_CODES.includes(error.code)) {
          throw new DeclinedRequest("failed", `${this.name} answered: ${message}`);
        }
        await sleep(100, signal);
      }
    }
  }

  /** Resolves once the server has read all that was sent before. It has to decline a method that it does not know. */
  async ping(signal: AbortSignal): Promise<void> {
    await this.request("codextools/ping", {}, signal).catch((error) => {
      if (!(error instanceof DeclinedRequest)) throw error;
    });
  }

  /** Waits until something that the server has sent makes `isDone` true. */
  async until(isDone: () => boolean, signal: AbortSignal): Promise<void> {
    while (!isDone()) {
      this.#ended.signal.throwIfAborted();
      await sleep(15, signal);
    }
  }

  /** Asks the server to leave, so that it can save its caches, and then ends it. */
  async close(): Promise<void> {
    const leave = async (): Promise<void> => {
      await this.#rpc.sendRequest("shutdown");
      await this.#rpc.sendNotification("exit");
      await this.child.done;
    };
    if (!this.hasEnded) await within(GOODBYE_MS, leave().catch(() => {}));
    await this.child.end();
  }

  async #send<Result>(method: string, params: object, signal: AbortSignal): Promise<Result> {
    signal.throwIfAborted();
    const cancellation = new CancellationTokenSource();
    const aborted = Promise.withResolvers<never>();
    const abort = (): void => {
      aborted.reject(signal.reason);
      if (!this.hasEnded) cancellation.cancel();
    };
    signal.addEventListener("abort", abort);
    try {
      return await Promise.race([
        aborted.promise,
        this.#rpc.sendRequest<Result>(method, params, cancellation.token),
      ]);
    } finally {
      signal.removeEventListener("abort", abort);
    }
  }

  #fail(what: string): void {
    const next = "The next call starts it again.";
    this.#ended.abort(new ToolError("failed", `The language server ${this.name} ${what}`, next));
    this.child.end();
  }
}
