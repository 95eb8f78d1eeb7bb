import { ToolError } from "#base/errors.ts";
import { endOnShutdown } from "#base/async/lifetime.ts";
import { IS_LINUX, IS_WINDOWS } from "#base/system/platform.ts";
import { utf8 } from "#base/text/strings.ts";
import { within } from "#base/async/waiting.ts";
import type { Channel } from "../../tool.ts";
import type { Encoding } from "../text/mod.ts";
import type { Spawned, TerminalModes, TreeControl } from "./backend.ts";
import type { Launch, SandboxKind } from "./launch.ts";
import { type MaskingSink, maskingSink } from "./masking.ts";
import { firstChildOf, innerProcessesOf, send } from "./posix/tree.ts";
import { endTree, treeControl } from "./process_tree.ts";
import { spawn } from "./spawn.ts";

export type Sink = (channel: Channel, chunk: Uint8Array) => void | Promise<void>;

export interface Exit {
  /** 128 plus the signal's number when a signal ended it, as shells report. */
  code: number;
  signal: string | null;
  durationMs: number;
  /** It exited by itself while processes that it had started were still running. They were ended. */
  leftChildren: boolean;
}

const GRACE_MS = 1000;
const LINGER_MS = 100;
const QUIET_ROUNDS = 3;
const MAX_ROUNDS = 20;

/** A sandbox reports a signal only as 128 plus its number. These have the same numbers on Linux and macOS. */
const SIGNAL_NAMES: Record<number, string | undefined> = {
  ...{ 1: "SIGHUP", 2: "SIGINT", 3: "SIGQUIT", 4: "SIGILL", 5: "SIGTRAP", 6: "SIGABRT", 8: "SIGFPE" },
  ...{ 9: "SIGKILL", 11: "SIGSEGV", 13: "SIGPIPE", 14: "SIGALRM", 15: "SIGTERM" },
};

function asUtf8(sink: Sink, encoding?: Encoding): Sink {
  if (!encoding) return sink;
  const decoders = { stdout: encoding.decoder(), stderr: encoding.decoder() };
  return (channel, chunk) => sink(channel, utf8(decoders[channel](chunk, false)));
}

/** A running command with all that it starts. None of it outlives the command, or this process. */
export class Child {
  readonly pid: number;
  /** Resolves once the whole tree is gone and its output has been delivered. */
  readonly done: Promise<Exit>;
  /** What it reads, if not UTF-8. Its output reaches the sink as UTF-8 in any case. */
  readonly encoding: Encoding | undefined;
  readonly sandbox: SandboxKind | undefined;
  readonly #process: Spawned;
  readonly #trees: TreeControl;
  readonly #readers: ReadableStreamDefaultReader<Uint8Array>[] = [];
  #exited = false;
  #programPid: number | undefined;
  #ending: Promise<boolean> | undefined;
  #chunksRead = 0;
  #deliveries = 0;

  static async start(launch: Launch, stdin: "null" | "piped", sink: Sink): Promise<Child> {
    const trees = await treeControl();
    const masking = await maskingSink(sink, launch.secretsFrom ?? {});
    const startedAt = performance.now();
    const process = await spawn(launch, { stdin, output: "piped", lifetime: "tree" });
    return new Child(process, trees, launch, startedAt, masking);
  }

  private constructor(
    process: Spawned,
    trees: TreeControl,
    launch: Launch,
    startedAt: number,
    masking: MaskingSink,
  ) {
    this.encoding = launch.encoding ?? process.encoding;
    this.sandbox = process.sandbox;
    const sink = asUtf8(masking.sink, this.encoding);
    this.#trees = trees;
    this.#process = process;
    this.pid = process.pid;
    const unregister = endOnShutdown(() => this.end());
    const unwatch = trees.watchTree(this.pid);
    const pumped = Promise.allSettled([this.#pump("stdout", sink), this.#pump("stderr", sink)]);
    this.done = this.#finish(startedAt, pumped).finally(async () => {
      unregister();
      unwatch();
      await masking.flush().catch(() => {});
    });
  }

  get stdin(): WritableStream<Uint8Array> {
    return this.#process.stdin;
  }

  /** Gives it all of its input. A program need not read that, so a broken pipe is no fault. */
  feed(input: Uint8Array): void {
    const writer = this.stdin.getWriter();
    writer.write(input).then(() => writer.close()).catch(() => {});
  }

  /** Absent without a terminal, and where the system cannot tell. */
  get terminalModes(): TerminalModes | undefined {
    return this.#process.terminalModes?.();
  }

  get hasExited(): boolean {
    return this.#exited;
  }

  /** The pid by which other commands can signal it. bubblewrap's own process, which is `pid`, ignores them. */
  get programPid(): number {
    if (this.sandbox === "everyday" && !this.#exited) this.#programPid ??= firstChildOf(this.pid);
    return this.#programPid ?? this.pid;
  }

  /** Sends a signal to its process group, as a terminal does. */
  signal(name: Deno.Signal): void {
    if (IS_WINDOWS) {
      throw new ToolError("unavailable", "Windows has no signals.", "Stop the process instead.");
    }
    if (!this.#exited && !this.#signalPastLauncher(name)) Deno.kill(-this.pid, name);
  }

  /** Ends the tree, by force after `graceMs`. A later call with less patience hurries an earlier one. */
  async end(graceMs?: number): Promise<void> {
    if (this.#ending) {
      if (await within(graceMs ?? GRACE_MS, this.#ending) === undefined) await endTree(this.pid, 0);
    } else if (!this.#exited) this.#ending = this.#endTree(graceMs);
    await this.done;
  }

  /** Codex's launcher kills the program as soon as it is signalled itself. Returns whether any process was reached. */
  #signalPastLauncher(name: Deno.Signal): boolean {
    return this.sandbox === "codex" && innerProcessesOf(this.pid).filter((pid) => send(pid, name)).length > 0;
  }

  async #endTree(graceMs = GRACE_MS): Promise<boolean> {
    if (!this.#signalPastLauncher("SIGTERM")) return await endTree(this.pid, graceMs);
    await within(graceMs, this.#process.status);
    // The launcher always gets some time, in which it removes the folders that it made in the workspace.
    return await endTree(this.pid, GRACE_MS);
  }

  async #pump(channel: Channel, sink: Sink): Promise<void> {
    const reader = this.#process[channel].getReader();
    this.#readers.push(reader);
    for (let chunk; (chunk = (await reader.read()).value);) {
      this.#chunksRead++;
      this.#deliveries++;
      try {
        await sink(channel, chunk);
      } finally {
        this.#deliveries--;
      }
    }
  }

  async #finish(startedAt: number, pumped: Promise<unknown>): Promise<Exit> {
    const { code, signal } = await this.#process.status;
    const durationMs = performance.now() - startedAt;
    this.#exited = true;
    await this.#ending;
    const pipesAreHeld = !await within(LINGER_MS, pumped);
    // These sandboxes take all that is in them down with the program.
    const endsItself = IS_LINUX && (this.sandbox === "strict" || this.sandbox === "codex");
    const leftChildren = !this.#ending && !endsItself &&
      await this.#trees.endLeftovers(this.pid, pipesAreHeld);
    await this.#drain(pumped);
    return {
      code,
      signal: signal ?? (this.sandbox && SIGNAL_NAMES[code - 128]) ?? null,
      durationMs,
      leftChildren,
    };
  }

  /** Reads what the pipes still hold. A daemon that left the tree may keep them open for ever. */
  async #drain(pumped: Promise<unknown>): Promise<void> {
    for (let rounds = 0, quiet = 0; quiet < QUIET_ROUNDS && rounds < MAX_ROUNDS;) {
      const before = this.#chunksRead;
      if (await within(LINGER_MS, pumped)) return;
      if (this.#deliveries > 0) continue;
      rounds++;
      quiet = this.#chunksRead === before ? quiet + 1 : 0;
    }
    for (const reader of this.#readers) reader.cancel().catch(() => {});
  }
}
