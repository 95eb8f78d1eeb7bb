import { sleep } from "#base/async/waiting.ts";
import { type Handle, kernel32 } from "#base/system/win32.ts";
import { formOf } from "../../text/mod.ts";
import type { Backend, Spawned, SpawnOptions } from "../backend.ts";
import type { Launch } from "../launch.ts";
import {
  type Connection,
  CREATE_BREAKAWAY_FROM_JOB,
  CREATE_NO_WINDOW,
  CREATE_SUSPENDED,
  type Created,
  createProcess,
  DETACHED_PROCESS,
} from "./create_process.ts";
import { type Invocation, invocationOf } from "./invocation.ts";
import { endProcess, Job } from "./job.ts";
import { openNullDevice, Pipe } from "./pipes.ts";
import { createPseudoConsole, terminalStreams } from "./pseudo_console.ts";
import { signalled } from "./signalled.ts";

/** How long a program's children may take to follow it by themselves. */
const LINGER_MS = 100;
/** How long after its exit a program's id still means that program. */
const REMEMBER_MS = 10_000;

interface Tree {
  job: Job;
  /** Resolves, once the root has exited and the job is ended, to whether the root had left anything running. */
  leftovers: Promise<boolean>;
}

const trees = new Map<number, Tree>();

export const WINDOWS_BACKEND: Backend = {
  spawn,
  /** Windows has no polite way to ask a program without a window. */
  endTree: (root) => trees.get(root)?.job.end() ?? endProcess(root),
  endLeftovers: async (root) => await trees.get(root)?.leftovers ?? false,
  watchTree: () => () => {},
};

async function spawn(launch: Launch, options: SpawnOptions): Promise<Spawned> {
  // A terminal turns any code page into UTF-8 by itself.
  const invocation = invocationOf(launch, options.output === "piped" && !launch.terminal);
  const encoding = invocation.usesSystemCodePage
    ? (await formOf(new Uint8Array(), codePageName(kernel32().GetOEMCP()))).encoding
    : undefined;
  return { ...start(invocation, launch, options), encoding };
}

/** The part of `spawn` that waits for nothing. */
export function start(
  invocation: Invocation,
  { terminal, mergeOutput }: Launch,
  options: SpawnOptions,
): Spawned {
  const stdin = terminal || options.stdin === "piped" ? new Pipe("outbound") : undefined;
  const stdout = options.output === "piped" ? new Pipe("inbound") : undefined;
  const stderr = stdout && !terminal && !mergeOutput ? new Pipe("inbound") : undefined;
  const nothing = openNullDevice();
  const streams = [stdin, stdout, stderr ?? stdout].map((pipe) => pipe?.theirs ?? nothing);
  let pseudoConsole: Handle | undefined;
  const hangUp = (): void => {
    stdin?.close();
    if (pseudoConsole) kernel32().ClosePseudoConsole!(pseudoConsole);
  };
  try {
    pseudoConsole = terminal && createPseudoConsole(terminal, streams);
    const connection = { streams: terminal ? terminalStreams() : streams, pseudoConsole };
    const { pid, status, kill } = options.lifetime === "detached"
      ? startOnItsOwn(invocation, connection)
      : startInJob(invocation, connection, terminal ? 0 : consoleFlag(invocation, options));
    status.then(hangUp);
    const [output, errors] = [stdout, stderr].map((pipe) => pipe?.readable() ?? ReadableStream.from([]));
    const input = stdin?.writable() ?? new WritableStream();
    return { pid, status, kill, stdin: input, stdout: output, stderr: errors };
  } catch (error) {
    for (const pipe of [stdout, stderr]) pipe?.close();
    hangUp();
    throw error;
  } finally {
    for (const handle of new Set([nothing, ...streams])) kernel32().CloseHandle(handle);
  }
}

function codePageName(number: number): string {
  return number === 65001 ? "utf-8" : `cp${number}`;
}

/** A hidden console costs a process. A program with none would open a window for each one that it starts. */
function consoleFlag({ file }: Invocation, { lifetime }: SpawnOptions): number {
  return lifetime === "plain" && !/\\cmd\.exe$/i.test(file) ? DETACHED_PROCESS : CREATE_NO_WINDOW;
}

type Started = Pick<Spawned, "pid" | "status" | "kill">;

function startInJob(invocation: Invocation, connection: Connection, flags: number): Started {
  const { CloseHandle, ResumeThread, TerminateProcess } = kernel32();
  const created = createProcess(invocation, connection, flags | CREATE_SUSPENDED);
  let job: Job;
  try {
    job = new Job(created.process);
  } catch (error) {
    TerminateProcess(created.process, 1);
    for (const handle of [created.process, created.thread]) CloseHandle(handle);
    throw error;
  }
  ResumeThread(created.thread);
  const { pid } = created;
  const status = statusOf(created);
  const leftovers = status.then(async () => {
    if (job.isBusy) await sleep(LINGER_MS);
    Deno.unrefTimer(setTimeout(() => trees.get(pid)?.job === job && trees.delete(pid), REMEMBER_MS));
    return await job.end();
  });
  trees.set(pid, { job, leftovers });
  return { pid, status, kill: () => void job.end() };
}

function startOnItsOwn(invocation: Invocation, connection: Connection): Started {
  let created: Created;
  try {
    created = createProcess(invocation, connection, CREATE_NO_WINDOW | CREATE_BREAKAWAY_FROM_JOB);
  } catch {
    // We are in a job that lets nothing leave.
    created = createProcess(invocation, connection, CREATE_NO_WINDOW);
  }
  trees.delete(created.pid);
  return { pid: created.pid, status: statusOf(created), kill: () => void endProcess(created.pid) };
}

async function statusOf({ process, thread }: Created): Promise<Deno.CommandStatus> {
  const { CloseHandle, GetExitCodeProcess } = kernel32();
  CloseHandle(thread);
  await signalled(process);
  const code = new Int32Array(1);
  GetExitCodeProcess(process, code);
  CloseHandle(process);
  return { success: code[0] === 0, code: code[0], signal: null };
}
