// Only node-pty's addon is used. Under Deno its JavaScript cannot write to the terminal, and it drops output
// that is still unread 0.2 seconds after the program's end.
import { constants } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { ReadStream } from "node:tty";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { packageFile } from "#base/system/installation.ts";
import { once } from "#base/async/once.ts";
import { NPM_PLATFORM } from "#base/system/platform.ts";
import { sleep } from "#base/async/waiting.ts";
import type { Spawned, TerminalModes } from "../backend.ts";
import type { Launch, TerminalSize } from "../launch.ts";
import { libc } from "#base/system/libc.ts";
import { closeOnExec, emptyStream, modesOf, streamOf } from "./descriptors.ts";

const RETRY_WRITE_MS = 5;
const SAME_USER = -1;

type Fork = (
  program: string,
  args: string[],
  variables: string[],
  cwd: string,
  cols: number,
  rows: number,
  user: number,
  group: number,
  isUtf8: boolean,
  macHelper: string,
  onExit: (code: number, signal: number) => void,
) => { fd: number; pid: number };

const addon = once((): { fork: Fork; macHelper: string } => {
  const file = packageFile("node-pty", "prebuilds", NPM_PLATFORM, "pty.node");
  if (!file) throw new Error(`node-pty for ${NPM_PLATFORM} is missing from this installation`);
  const module = { exports: {} as { fork: Fork } };
  process.dlopen(module, file);
  return { fork: module.exports.fork, macHelper: join(dirname(file), "spawn-helper") };
});

/** Starts a program as the leader of a session on a new pseudo-terminal. All its output comes as `stdout`. */
export function spawnOnTerminal(launch: Launch, { cols, rows }: TerminalSize): Spawned {
  const { command: [program, ...args], cwd = Deno.cwd(), env = Deno.env.toObject(), encoding } = launch;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const { promise: status, resolve } = Promise.withResolvers<Deno.CommandStatus>();
  let started: ReturnType<Fork>;
  try {
    const { fork, macHelper } = addon();
    const onExit = (code: number, signal: number): void => resolve(statusOf(code, signal));
    started = fork(
      program,
      args,
      variables,
      cwd,
      cols,
      rows,
      SAME_USER,
      SAME_USER,
      !encoding,
      macHelper,
      onExit,
    );
  } catch (error) {
    const cause = `No terminal could be made: ${(error as Error).message.replace(/\.$/, "")}.`;
    throw new ToolError("unavailable", cause, advice`Start the program without ${{ args: { tty: true } }}.`);
  }
  const { fd, pid } = started;
  closeOnExec(fd);
  const socket = new ReadStream(fd);
  const stdin = new WritableStream<Uint8Array<ArrayBuffer>>({
    async write(bytes) {
      // The terminal takes a few kilobytes at a time, and nothing while the program does not read.
      while (bytes.length > 0) {
        if (socket.destroyed) throw new Deno.errors.BrokenPipe();
        const written = Number(libc().write(fd, bytes, BigInt(bytes.length)));
        if (written > 0) bytes = bytes.subarray(written);
        else await sleep(RETRY_WRITE_MS);
      }
    },
  });
  const kill = (signal?: Deno.Signal | number): void => Deno.kill(pid, signal);
  const terminalModes = (): TerminalModes | undefined => socket.destroyed ? undefined : modesOf(fd);
  return { pid, stdin, stdout: streamOf(socket), stderr: emptyStream(), status, kill, terminalModes };
}

function statusOf(code: number, signalNumber: number): Deno.CommandStatus {
  if (signalNumber === 0) return { success: code === 0, code, signal: null };
  const name = Object.entries(constants.signals).find(([, number]) => number === signalNumber)?.[0];
  return { success: false, code: 128 + signalNumber, signal: name as Deno.Signal ?? null };
}
