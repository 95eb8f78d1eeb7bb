import { ToolError, toToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Settings } from "../../policy/settings.ts";
import { VERSION } from "#base/system/installation.ts";
import { endEverything, livingCount } from "#base/async/lifetime.ts";
import type { Caller } from "../../tools/tool.ts";
import { within } from "#base/async/waiting.ts";
import { callTool, openScope } from "../pipeline/call.ts";
import { failureReply, type Reply } from "../pipeline/reply.ts";
import { onStopSignal, surviveStrayErrors } from "../signals.ts";
import { JsonSocket } from "./json_socket.ts";
import { HostFiles, type HostRecord } from "./files.ts";
import type { CallMessage, FromHost, HostStatus, ToHost } from "./protocol.ts";
import { takeCall } from "./relay.ts";

const CHECK_EVERY_MS = 250;
/** How long a connection may stay silent, and a new host may wait for the call that it was started for. */
const PATIENCE_MS = 30_000;
const MAX_HELLO_BYTES = 4096;
const WAIT_AFTER_CANCEL_MS = 3000;

/** Serves the workspace until it is idle or stopped. Returns false at once if it has a host already. */
export async function serveWorkspace(settings: Settings): Promise<boolean> {
  const files = await HostFiles.of(settings);
  const address = files.prepareAddress();
  // Never closed: the lock must last until this process is gone.
  const lock = files.tryLock();
  if (!lock) return false;
  addEventListener("unload", () => lock[Symbol.dispose]());
  surviveStrayErrors();
  // A current folder cannot be deleted on Windows, nor unmounted elsewhere.
  Deno.chdir("/");
  await new Host(files, { pid: Deno.pid, version: VERSION, address, token: crypto.randomUUID() }, settings)
    .serve();
  return true;
}

class Host {
  readonly #shutdown = new AbortController();
  readonly #stopping = Promise.withResolvers<void>();
  readonly #calls = new Set<Promise<void>>();
  readonly #startedAt = Date.now();
  #connections = 0;
  #busyAt = performance.now();
  #idleSeconds: number;
  #history: "no calls" | "only failures" | "used" = "no calls";

  constructor(
    private readonly files: HostFiles,
    private readonly record: HostRecord,
    private readonly own: Settings,
  ) {
    this.#idleSeconds = own.hostIdleSeconds;
  }

  async serve(): Promise<void> {
    const { files, record } = this;
    onStopSignal(() => this.#stopping.resolve());
    files.clear(record.address);
    record.address =
      JsonSocket.listen<ToHost, FromHost>(record.address, (socket) => this.#accept(socket)).address;
    if (!IS_WINDOWS) Deno.chmodSync(record.address, 0o600);
    files.publish(record);
    const checks = setInterval(() => this.#isNeeded() || this.#stopping.resolve(), CHECK_EVERY_MS);

    await this.#stopping.promise;
    clearInterval(checks);
    this.#shutdown.abort(new ToolError("cancelled", "The host was stopped during the call."));
    // If the state folder was wiped, the record and the address may be a successor's by now.
    if ((files.read() ?? record).token === record.token) files.clear(record.address);
    await Promise.all([within(WAIT_AFTER_CANCEL_MS, Promise.all(this.#calls)), endEverything()]);
    await endEverything();
  }

  #isNeeded(): boolean {
    if (!this.#isReachable()) return false;
    if (this.#calls.size > 0 || livingCount() > 0) this.#busyAt = performance.now();
    if (this.#connections > 0 || livingCount() > 0) return true;
    const patience = { "no calls": PATIENCE_MS, "only failures": 0, "used": this.#idleSeconds * 1000 };
    return performance.now() - this.#busyAt < patience[this.#history];
  }

  /** Once its record or socket has been deleted, nobody could ever stop this host or what it keeps. */
  #isReachable(): boolean {
    try {
      return this.files.read()?.token === this.record.token &&
        (IS_WINDOWS || !!Deno.lstatSync(this.record.address));
    } catch (error) {
      return !(error instanceof Deno.errors.NotFound);
    }
  }

  /** Any user can connect to a port. Without the token, none may fill our memory or keep us from exiting. */
  async #isFromOwner(socket: JsonSocket<ToHost, FromHost>): Promise<boolean> {
    socket.maxBytes = MAX_HELLO_BYTES;
    const hello = await within(PATIENCE_MS, socket.receive());
    socket.maxBytes = Infinity;
    return hello?.type === "hello" && hello.token === this.record.token;
  }

  async #accept(socket: JsonSocket<ToHost, FromHost>): Promise<void> {
    let request: ToHost | undefined;
    if (!await this.#isFromOwner(socket) || this.#shutdown.signal.aborted) return socket.close();
    this.#connections++;
    try {
      await socket.send({ type: "status", status: this.#status() });
      request = await within(PATIENCE_MS, socket.receive());
      if (request?.type === "stop") this.#stopping.resolve();
      if (request?.type !== "call") return;
      const message = request;
      const call = takeCall(socket, message, this.#shutdown.signal, (caller) => this.#run(message, caller));
      this.#calls.add(call);
      await call.finally(() => this.#calls.delete(call));
      this.#busyAt = performance.now();
    } finally {
      this.#connections--;
      // Whoever asked for the stop learns that it is complete when our exit closes the line.
      if (request?.type !== "stop") socket.close();
    }
  }

  /** The call runs under its own folder, environment and settings, and nothing of the host's. */
  async #run({ name, given, origin }: CallMessage, caller: Caller): Promise<Reply> {
    let reply: Reply;
    try {
      const scope = openScope(origin);
      this.#idleSeconds = scope.settings.hostIdleSeconds;
      reply = await callTool(name, given, scope, caller);
    } catch (error) {
      reply = failureReply(toToolError(error), { entrance: "cli", format: "text", maxOutput: Infinity });
    }
    const keptSomething = !reply.failed || livingCount() > 0 || this.#history === "used";
    this.#history = keptSomething ? "used" : "only failures";
    return reply;
  }

  #status(): HostStatus {
    return {
      pid: Deno.pid,
      version: VERSION,
      workspace: this.own.workspace,
      started_at: this.#startedAt / 1000,
      running_calls: this.#calls.size,
      living: livingCount(),
      idle_sec: this.#idleSeconds,
    };
  }
}
