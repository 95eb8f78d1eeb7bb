import { createInterface } from "node:readline";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { within } from "#base/async/waiting.ts";

const PATIENCE_AT_CLOSE_MS = 10_000;

interface RpcResponse {
  id?: number;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

/**
 * The least that speaks MCP on stdio. The SDK's client validates every reply, which would add its own time
 * to both sides, and more to a server that declares output schemas.
 */
export class BenchClient {
  readonly #child;
  readonly #closed: Promise<unknown>;
  readonly #waiting = new Map<number, (answer: RpcResponse) => void>();
  #lastId = 0;
  #errors = "";
  #ending: RpcResponse | undefined;

  private constructor([program, ...args]: string[], cwd: string, env: Record<string, string>) {
    this.#child = spawn(program, args, { cwd, env });
    this.#child.stdin.on("error", () => {});
    this.#child.stderr.on("data", (text) => this.#errors += text);
    createInterface(this.#child.stdout).on("line", (line) => {
      const answer: RpcResponse = JSON.parse(line);
      if (!answer.method) this.#waiting.get(answer.id!)?.(answer);
    });
    this.#closed = once(this.#child, "close").catch((error) => this.#errors += error).then(() => {
      this.#ending = { error: { message: `${program} ended. ${this.#errors}` } };
      for (const settle of this.#waiting.values()) settle(this.#ending);
    });
  }

  static async start(words: string[], cwd: string, env: Record<string, string>): Promise<BenchClient> {
    const client = new BenchClient(words, cwd, env);
    const clientInfo = { name: "bench", version: "1" };
    await client.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    client.#send({ method: "notifications/initialized" });
    return client;
  }

  get pid(): number {
    return this.#child.pid!;
  }

  async request<Result>(method: string, params: object = {}): Promise<Result> {
    const id = ++this.#lastId;
    const { result, error } = this.#ending ?? await new Promise<RpcResponse>((settle) => {
      this.#waiting.set(id, settle);
      this.#send({ id, method, params });
    });
    this.#waiting.delete(id);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result as Result;
  }

  /** The text of a tool's reply. A failed call throws. */
  async call(name: string, args: object = {}): Promise<string> {
    const { content, isError } = await this.request<{ content: { text?: string }[]; isError?: boolean }>(
      "tools/call",
      { name, arguments: args },
    );
    const text = content.map((block) => block.text ?? "").join("\n");
    if (isError) throw new Error(`${name}: ${text}`);
    return text;
  }

  #send(message: object): void {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#child.stdin.end();
    await within(PATIENCE_AT_CLOSE_MS, this.#closed);
    this.#child.kill();
    await this.#closed;
  }
}
