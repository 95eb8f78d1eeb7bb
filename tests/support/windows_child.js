// On Windows, the pipes of node:child_process can crash Deno when a child exits, and those of Deno.Command
// each hold one of its few threads. So the tests start programs with the product's own pipes there.
import { EventEmitter } from "node:events";
import { Readable, Writable } from "node:stream";
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import { within } from "#base/async/waiting.ts";
import { start } from "../../tools/_engines/process/windows/backend.ts";
import { invocationOf } from "../../tools/_engines/process/windows/invocation.ts";

/** As much of node:child_process's `spawn` as the tests use. The child is in no job, as under a shell. */
export function spawn(program, args, { cwd, env }) {
  const launch = { command: [program, ...args], cwd, env };
  const options = { stdin: "piped", output: "piped", lifetime: "detached" };
  const { pid, status, kill, ...streams } = start(invocationOf(launch, false), launch, options);
  const [stdout, stderr] = [streams.stdout, streams.stderr].map((stream) =>
    Readable.from(stream, { objectMode: false })
  );
  const stdin = Writable.fromWeb(streams.stdin);
  const child = Object.assign(new EventEmitter(), { pid, stdin, stdout, stderr, exitCode: null });
  child.kill = () => child.exitCode === null && kill();
  const read = [stdout, stderr].map((stream) => new Promise((resolve) => stream.on("close", resolve)));
  status.then(async ({ code }) => {
    child.emit("exit", child.exitCode = code, null);
    await Promise.all(read);
    child.emit("close", code, null);
  });
  return child;
}

/** Stands in for the SDK's transport of that name. */
export class StdioClientTransport {
  #child;
  #closed;

  constructor({ command, args, ...options }) {
    this.#child = spawn(command, args, options);
    this.#closed = new Promise((resolve) => this.#child.on("close", () => resolve(true)));
    this.pid = this.#child.pid;
  }

  start() {
    const buffer = new ReadBuffer();
    this.#child.stdout.on("data", (chunk) => {
      buffer.append(chunk);
      for (let message; (message = buffer.readMessage());) this.onmessage?.(message);
    });
    this.#child.stderr.on("data", (chunk) => console.error(String(chunk)));
    this.#child.stdin.on("error", () => {});
    this.#closed.then(() => this.onclose?.());
    return Promise.resolve();
  }

  send(message) {
    this.#child.stdin.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close() {
    this.#child.stdin.end();
    if (!await within(10_000, this.#closed)) this.#child.kill();
    await this.#closed;
  }
}
