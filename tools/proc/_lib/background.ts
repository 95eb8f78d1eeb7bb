import * as z from "zod";
import { ToolError } from "../../../policy/_base/errors.ts";
import type { View } from "../../tool.ts";
import { Child, type Exit } from "../../_engines/process/child.ts";
import { Log } from "./log.ts";
import type { CommandLaunch } from "./command_fields.ts";
import { withRole } from "../../fields.ts";

export const MAX_RUNNING = 64;
export const MAX_ENDED = 32;

export const processIdField = withRole("id", z.string()).min(1);

/** A process that outlives the call that started it. */
export interface Background {
  id: string;
  launch: CommandLaunch;
  reason: string;
  startedAt: number;
  child: Child;
  log: Log;
  stdin: { writer: WritableStreamDefaultWriter<Uint8Array>; closed: boolean; queuedBytes: number };
  /** The offset up to which replies have shown the log. */
  shown: number;
  /** Set once it has ended and its log is complete. */
  exit?: Exit;
}

/** What every reply says of a process. */
export interface ProcessState {
  process_id: string;
  pid: number;
  running: boolean;
  returncode: number | null;
  signal?: string;
  left_children?: true;
}

const processes = new Map<string, Background>();
const starting = new Set<string>();

export function allProcesses(): Background[] {
  return [...processes.values()];
}

export function findProcess(id: string, view: View): Background {
  const found = processes.get(id);
  if (found) return found;
  const known = processes.size > 0
    ? `Known: ${[...processes.keys()].join(", ")}.`
    : view.entrance === "cli"
    ? "This workspace has none. Call from the folder in which it was started, or pass --workspace. " +
      "An ended process is forgotten when the idle host exits."
    : "This server has none; proc_start starts one.";
  throw new ToolError("not_found", `There is no process "${id}".`, known);
}

export async function startProcess(
  launch: CommandLaunch,
  reason: string,
  id: string = unusedId(),
): Promise<Background> {
  const running = [...starting, ...allProcesses().filter((each) => !each.exit).map((each) => each.id)];
  if (running.includes(id)) {
    throw new ToolError(
      "conflict",
      `The process "${id}" is still running.`,
      "Stop it, or choose another id.",
    );
  }
  if (running.length >= MAX_RUNNING) {
    throw new ToolError(
      "too_large",
      `${MAX_RUNNING} processes are running, which is the limit.`,
      "Stop one.",
    );
  }
  const log = new Log();
  starting.add(id);
  const child = await Child.start(launch, "piped", (channel, chunk) => log.add(channel, chunk))
    .finally(() => starting.delete(id));
  const stdin = { writer: child.stdin.getWriter(), closed: false, queuedBytes: 0 };
  const started: Background = { id, launch, reason, startedAt: Date.now(), child, log, stdin, shown: 0 };
  processes.delete(id);
  processes.set(id, started);
  child.done.then((exit) => {
    log.close();
    started.exit = exit;
    stdin.writer.abort().catch(() => {});
    forgetOldest();
  });
  return started;
}

function forgetOldest(): void {
  const endOf = ({ startedAt, exit }: Background): number => startedAt + exit!.durationMs;
  const ended = allProcesses().filter((each) => each.exit).sort((a, b) => endOf(a) - endOf(b));
  for (const { id } of ended.slice(0, -MAX_ENDED)) processes.delete(id);
}

/** Random, so that an id kept from an earlier host or server does not name a stranger. */
function unusedId(): string {
  const id = `p-${crypto.randomUUID().slice(0, 4)}`;
  return processes.has(id) || starting.has(id) ? unusedId() : id;
}

export function stateOf({ id, child, exit }: Background): ProcessState {
  return {
    process_id: id,
    pid: child.pid,
    running: !exit,
    returncode: exit?.code ?? null,
    ...exit?.signal && { signal: exit.signal },
    ...exit?.leftChildren && { left_children: true },
  };
}

export function describeState({ process_id, pid, running, returncode, signal }: ProcessState): string {
  return `${process_id} (pid ${pid}) ${
    running ? "is running" : signal ? `ended by ${signal}` : `exited with ${returncode}`
  }`;
}
