import { writeAll } from "../cli/output.ts";
import { ErrorCode, type JSONRPCMessage, type Transport } from "./sdk.ts";
import { Splitter } from "../../policy/_base/splitter.ts";

const MAX_LINE = 256 * 1024 * 1024;

/**
 * JSON lines on stdin and stdout. The SDK's own transport would load Node's streams at every start,
 * leave a malformed line unanswered and miss the end of input.
 */
export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  #delivering: { id?: unknown; method?: unknown } | undefined;

  /** `onEnd` is called when the client has closed either direction. */
  constructor(private readonly onEnd: () => void) {}

  start(): Promise<void> {
    this.#readLines().catch(() => {}).finally(this.onEnd);
    return Promise.resolve();
  }

  send(message: object): Promise<void> {
    if (!writeAll("stdout", `${JSON.stringify(message)}\n`)) this.onEnd();
    return Promise.resolve();
  }

  close(): Promise<void> {
    return Promise.resolve(this.onclose?.());
  }

  /** The SDK drops a request that it cannot read, which would leave its sender waiting. */
  rejectUnreadable(): void {
    const { id, method } = this.#delivering ?? {};
    if (this.#delivering && (id !== undefined) === (method !== undefined)) {
      this.#reject(id ?? null, ErrorCode.InvalidRequest, "Not a JSON-RPC 2.0 request.");
    }
  }

  async #readLines(): Promise<void> {
    const buffer = new Uint8Array(256 * 1024);
    const decoder = new TextDecoder();
    const splitter = new Splitter();
    let overlong = false;
    for (let length; (length = await Deno.stdin.read(buffer)) !== null;) {
      for (const line of splitter.push(decoder.decode(buffer.subarray(0, length), { stream: true }))) {
        if (overlong) this.#reject(null, ErrorCode.InvalidRequest, "A message may be 256 MiB at most.");
        else this.#deliver(line);
        overlong = false;
      }
      if (splitter.unfinished.length > MAX_LINE) {
        splitter.discard();
        overlong = true;
      }
    }
    this.#deliver(splitter.unfinished);
  }

  #deliver(line: string): void {
    if (line.trim() === "") return;
    let message: JSONRPCMessage;
    try {
      message = JSON.parse(line);
    } catch {
      return this.#reject(null, ErrorCode.ParseError, "Not JSON. Send one JSON-RPC message on each line.");
    }
    this.#delivering = Object(message);
    this.onmessage?.(message);
    this.#delivering = undefined;
  }

  #reject(id: unknown, code: number, message: string): void {
    this.send({ jsonrpc: "2.0", id, error: { code, message } });
  }
}
