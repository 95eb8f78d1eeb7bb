import { backlog, flush, write } from "../cli/output.ts";
import { ErrorCode, type JSONRPCMessage, type Transport } from "./sdk.ts";
import { restoreSpellings } from "../pipeline/json_numbers.ts";
import { Splitter } from "#base/text/splitter.ts";
import { Batches, VERSION_WITH_BATCHES } from "./batches.ts";
import { isTable, type Table } from "#base/values/table.ts";

const MAX_LINE = 256 * 1024 * 1024;
/** While this much waits for the client to read it, no request is read and no progress is sent. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;
/** The SDK takes a cancel of request 0 for one without an id, so it knows that request by this. */
const STAND_IN_FOR_ZERO = "\0zero";

function errorResponse(id: unknown, code: number, message: string): Table {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

const NOT_A_REQUEST = "Not a JSON-RPC 2.0 request.";

/**
 * JSON lines on stdin and stdout. The SDK's own transport would load Node's streams at every start,
 * leave a malformed line unanswered and miss the end of input.
 */
export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  #delivering: Table | undefined;
  #takesBatches = false;
  readonly #batches = new Batches((responses) => this.#write(responses));

  /** `onEnd` is called when the client has closed either direction. */
  constructor(private readonly onEnd: () => void) {}

  start(): Promise<void> {
    this.#readLines().catch(() => {}).finally(this.onEnd);
    return Promise.resolve();
  }

  send(message: Table): Promise<void> {
    const { id, method, result } = message;
    if (method !== undefined) {
      if (id !== undefined || backlog() < MAX_BACKLOG_BYTES) this.#write(message);
      return Promise.resolve();
    }
    this.#takesBatches ||= (result as Table | undefined)?.protocolVersion === VERSION_WITH_BATCHES;
    const response = id === STAND_IN_FOR_ZERO ? { ...message, id: 0 } : message;
    if (!this.#batches.settle(response.id, response)) this.#write(response);
    return Promise.resolve();
  }

  close(): Promise<void> {
    return Promise.resolve(this.onclose?.());
  }

  /** The SDK drops a request that it cannot read, which would leave its sender waiting. */
  rejectUnreadable(): void {
    const { id, method } = this.#delivering ?? {};
    if (this.#delivering && (id !== undefined) === (method !== undefined)) {
      this.#reject(id ?? null, ErrorCode.InvalidRequest, NOT_A_REQUEST);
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
        if (backlog() > MAX_BACKLOG_BYTES) await flush();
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
    let message: unknown;
    try {
      message = JSON.parse(line);
      restoreSpellings(message, line);
    } catch {
      return this.#reject(null, ErrorCode.ParseError, "Not JSON. Send one JSON-RPC message on each line.");
    }
    if (!this.#takesBatches || !Array.isArray(message) || message.length === 0) {
      return this.#handOver(message);
    }
    const isMessage = (item: unknown): item is Table => isTable(item) && ("method" in item || "id" in item);
    const messages = message.filter(isMessage);
    this.#batches.open(
      messages.filter((item) => "method" in item && "id" in item).map(({ id }) => id),
      message.filter((item) => !isMessage(item)).map(() =>
        errorResponse(null, ErrorCode.InvalidRequest, NOT_A_REQUEST)
      ),
    );
    for (const each of messages) this.#handOver(each);
  }

  #handOver(given: unknown): void {
    const message: Table = Object(given);
    if (message.id === 0 && message.method !== undefined) message.id = STAND_IN_FOR_ZERO;
    if (message.method === "notifications/cancelled" && isTable(message.params)) {
      this.#batches.settle(message.params.requestId);
      if (message.params.requestId === 0) message.params.requestId = STAND_IN_FOR_ZERO;
    }
    this.#delivering = message;
    this.onmessage?.(given as JSONRPCMessage);
    this.#delivering = undefined;
  }

  #reject(id: unknown, code: number, message: string): void {
    this.send(errorResponse(id, code, message));
  }

  #write(value: object): void {
    write("stdout", `${JSON.stringify(value)}\n`).then((wasRead) => wasRead || this.onEnd(), this.onEnd);
  }
}
