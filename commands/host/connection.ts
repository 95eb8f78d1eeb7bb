import { ToolError } from "#base/errors.ts";
import type { Origin, Settings } from "../../policy/settings.ts";
import { selfCommand } from "#base/system/installation.ts";
import { endTree, startDetached } from "../../tools/_engines/process/mod.ts";
import { sleep, within } from "#base/async/waiting.ts";
import { JsonSocket } from "./json_socket.ts";
import type { HostFiles, HostRecord } from "./files.ts";
import type { FromHost, HostStatus, ToHost } from "./protocol.ts";

const ANSWER_MS = 15_000;
const START_MS = 60_000;
const POLL_MS = 15;
const RETRY_START_MS = 300;
const STOP_MS = 15_000;

/** The exit code of `host serve` when the workspace has a host already. */
export const ALREADY_SERVED = 4;

/** A host that has said hello, and waits for one request. */
export interface HostConnection {
  socket: JsonSocket<FromHost, ToHost>;
  status: HostStatus;
}

/** The workspace's host, if it has one. What a crashed host left is cleared, and `warn` is told. */
export async function findHost(
  files: HostFiles,
  warn: (message: string) => void,
  signal?: AbortSignal,
): Promise<HostConnection | undefined> {
  const deadline = performance.now() + ANSWER_MS;
  for (let record; (record = files.read()); await sleep(POLL_MS, signal)) {
    // The lock is asked first: children inherit the listening socket, so a dead host's may still connect.
    const crashed = files.clearCrashed();
    if (crashed) {
      warn(
        `The previous host (pid ${crashed.pid}) ended unexpectedly, so its processes and sessions are lost.`,
      );
      continue;
    }
    const connection = await greet(record, signal);
    if (connection) return connection;
    if (performance.now() > deadline) {
      throw new ToolError(
        "timeout",
        `The host (pid ${record.pid}) does not answer.`,
        'Run "codextools host stop".',
      );
    }
  }
  return undefined;
}

async function greet(
  { address, token }: HostRecord,
  signal?: AbortSignal,
): Promise<HostConnection | undefined> {
  const socket = await JsonSocket.dial<FromHost, ToHost>(address);
  if (!socket) return undefined;
  socket.send({ type: "hello", token });
  const hangUp = (): void => socket.close();
  signal?.addEventListener("abort", hangUp);
  const answer = await within(ANSWER_MS, socket.receive());
  signal?.removeEventListener("abort", hangUp);
  if (answer?.type === "status") return { socket, status: answer.status };
  socket.close();
  return undefined;
}

/** Starts a host and waits for one. When calls race, the lock leaves one of their hosts, and all use that. */
export async function startHost(
  files: HostFiles,
  origin: Origin,
  settings: Settings,
  signal: AbortSignal,
): Promise<HostConnection> {
  // Here a fault in the state folder can be explained; the host has nowhere to print.
  files.prepareAddress();
  const deadline = performance.now() + START_MS;
  let exit: { code: number; at: number } | undefined;
  const launch = async (): Promise<{ pid: number }> => {
    exit = undefined;
    const command = [...selfCommand(), "host", "serve", "--workspace", settings.workspace];
    const child = await startDetached({ command, cwd: origin.cwd });
    child.status.then(({ code }) => exit = { code, at: performance.now() });
    return child;
  };
  for (let ours = await launch(); performance.now() < deadline; await sleep(POLL_MS, signal)) {
    const connection = await findHost(files, () => {}, signal);
    // A loser that is slow to start would take the place of the winner, even after "host stop".
    if (connection && connection.status.pid !== ours.pid && !exit) await endTree(ours.pid, 0);
    if (connection) return connection;
    if (exit && exit.code !== 0 && exit.code !== ALREADY_SERVED) break;
    // The lock's holder may have been a host on its way out.
    if (exit && performance.now() - exit.at > RETRY_START_MS) ours = await launch();
  }
  throw new ToolError("unavailable", "The host did not start.", 'Run "codextools host serve" to see why.');
}

/** Returns once the host and all that it kept are gone. */
export async function stopHost({ socket, status }: HostConnection): Promise<void> {
  await socket.send({ type: "stop" });
  if (!await within(STOP_MS, socket.receive().then(() => true))) await endTree(status.pid);
  socket.close();
}
