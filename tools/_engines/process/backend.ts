// What each system provides to the launcher.
import { once } from "#base/async/once.ts";
import type { Encoding } from "../text/mod.ts";
import type { Launch, SandboxKind } from "./launch.ts";

export interface SpawnOptions {
  stdin: "null" | "piped";
  /** Both stdout and stderr. */
  output: "null" | "piped";
  /**
   * - `plain`: a helper that starts nothing itself, and gets the terminal's Ctrl+C with us.
   * - `tree`: it and all that it starts can be ended together, and Ctrl+C does not reach them.
   * - `detached`: it outlives this process.
   */
  lifetime: "plain" | "tree" | "detached";
}

/** How a program has set its terminal. */
export interface TerminalModes {
  /** The system collects whole lines for it, as opposed to passing on each key. */
  readsLines: boolean;
  /** Control+c becomes SIGINT. */
  sendsSignals: boolean;
}

/** A started process. Only the streams that were piped may be touched. */
export interface Spawned extends Pick<Deno.ChildProcess, "pid" | "stdin" | "status" | "kill"> {
  stdout: ReadableStream<Uint8Array<ArrayBuffer>>;
  stderr: ReadableStream<Uint8Array<ArrayBuffer>>;
  /** What the system makes it speak, if not UTF-8. The launch's own encoding wins. */
  encoding?: Encoding;
  /** For a terminal, where the system can tell. */
  terminalModes?(): TerminalModes | undefined;
  /** The sandbox that it runs in. `pid` is then that of the sandbox's own first process. */
  sandbox?: SandboxKind;
}

/** How a system ends processes together with their descendants. None of these throws. */
export interface TreeControl {
  /** Politely where the system can, then by force after `graceMs`. Resolves to whether anything was running. */
  endTree(root: number, graceMs: number): Promise<boolean>;
  /** Ends what a root that has exited by itself left running, and resolves to whether there was any. */
  endLeftovers(root: number, pipesAreHeld: boolean): Promise<boolean>;
  /** Sees to it that the tree ends if this process is killed. Returns what to call once the tree is gone. */
  watchTree(root: number): () => void;
}

export interface Backend extends TreeControl {
  /** Opens no window. Throws `Deno.errors.NotFound` when there is no such program or folder. */
  spawn(launch: Launch, options: SpawnOptions): Promise<Spawned>;
}

export const windowsBackend: () => Promise<Backend> = once(async () =>
  (await import("./windows/backend.ts")).WINDOWS_BACKEND
);

/** The options of `Deno.Command` that mean the same on every system. */
export function commandOptions({ cwd, env }: Launch, { stdin, output }: SpawnOptions): Deno.CommandOptions {
  const variables = env && { env: env as Record<string, string>, clearEnv: true };
  return { cwd, ...variables, stdin, stdout: output, stderr: output };
}
