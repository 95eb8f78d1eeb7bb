import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { once } from "#base/async/once.ts";
import { utf8 } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { Child, type Exit, logFolder } from "../../_engines/process/mod.ts";
import type { CommandChanges } from "../../_engines/history/command_changes.ts";
import { beginRecord, type FinishRecord } from "./background_record.ts";
import { Input } from "./input.ts";
import { Log } from "./output/log.ts";
import type { Screen } from "./terminal/screen.ts";
import type { CommandLaunch } from "./command_fields.ts";
import { withRole } from "../../fields.ts";

export const MAX_RUNNING = 64;
export const MAX_ENDED = 32;
const MAX_QUEUED_ANSWER_BYTES = 4096;

const loadScreen = once(() => import("./terminal/screen.ts"));

export const processIdField = withRole("id", z.string()).min(1);

/** A process that outlives the call that started it. */
export interface Background {
  id: string;
  launch: CommandLaunch;
  reason: string;
  startedAt: number;
  child: Child;
  log: Log;
  /** A command that went on after its timeout has none. */
  input?: Input;
  screen?: Screen;
  /** On a terminal, the bytes of text that were typed since the last Enter. */
  openLineBytes?: number;
  /** The offset up to which replies have shown the log. */
  shown: number;
  /** Set once it has ended, and its log and its record for undo are complete. */
  exit?: Exit;
  /** Resolves once `exit` is set. */
  ended: Promise<void>;
  changes?: CommandChanges;
  /** Those of its record, until a reply has shown them. */
  warnings?: string[];
}

/** What is known of every command that has started, in the background or not. */
export type Running = Pick<Background, "launch" | "reason" | "startedAt" | "child" | "log">;

/** What every reply says of a process. */
export interface ProcessState extends CommandChanges {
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

export function findProcess(id: string, { view }: Context): Background {
  const found = processes.get(id);
  if (found) return found;
  const known = processes.size > 0
    ? `Known: ${[...processes.keys()].join(", ")}.`
    : view.entrance === "cli"
    ? "This workspace has none. Call from the folder in which it was started, or pass --workspace. " +
      "An ended process is forgotten when the idle host exits."
    : advice`This server has none; ${{ tool: "proc_start" }} starts one.`;
  throw new ToolError("not_found", `There is no process "${id}".`, known);
}

/** Throws if the process has no terminal, which these arguments need. */
export function requireScreen({ id, screen }: Background, args: Record<string, unknown>): Screen {
  if (screen) return screen;
  const next = advice`For ${{ args }}, start it with ${{ args: { tty: true } }}.`;
  throw new ToolError("conflict", `${id} has no terminal.`, next);
}

export async function startProcess(
  launch: CommandLaunch,
  request: { reason: string; record?: boolean; process_id?: string },
  ctx: Context,
): Promise<Background> {
  const { reason, process_id: id = unusedId() } = request;
  requireRoomFor(id);
  starting.add(id);
  let finishRecord: FinishRecord | undefined;
  try {
    finishRecord = await beginRecord(launch, request, ctx);
    const log = new Log(logFolder(ctx.settings));
    const screen = launch.terminal && new (await loadScreen()).Screen(launch.terminal);
    const child = await Child.start({ ...launch, mergeOutput: true }, "piped", (channel, chunk) => {
      log.add(channel, chunk);
      return screen?.write(chunk);
    });
    const input = new Input(child.stdin);
    // A program that asks without ever reading must not fill the queue.
    screen?.onAnswer((text) => input.queuedBytes < MAX_QUEUED_ANSWER_BYTES && input.send(utf8(text)));
    return keep(
      { id, launch, reason, startedAt: Date.now(), child, log, input, screen, shown: 0 },
      finishRecord,
    );
  } catch (error) {
    await finishRecord?.();
    throw error;
  } finally {
    starting.delete(id);
  }
}

/**
 * Keeps a command that is already running, whose output so far a reply shows, and resolves to its id. Its new record
 * begins before that of its call ends, so that nothing which it does falls between the two.
 */
export async function adoptProcess(
  running: Running,
  record: boolean | undefined,
  ctx: Context,
): Promise<string> {
  const id = unusedId();
  requireRoomFor(id);
  starting.add(id);
  const finishRecord = await beginRecord(running.launch, { reason: running.reason, record }, ctx)
    .finally(() => starting.delete(id));
  return keep({ ...running, id, shown: running.log.end }, finishRecord).id;
}

function requireRoomFor(id: string): void {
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
}

function keep(started: Omit<Background, "ended">, finishRecord: FinishRecord): Background {
  const { id, child, log, input } = started;
  // Shutdown ends the child, and then waits for a record that is being finished.
  const ended = child.done.then(async (exit) => {
    log.close();
    input?.discard();
    Object.assign(process, await finishRecord(), { exit });
    forgetOldest();
  });
  const process: Background = { ...started, ended };
  processes.delete(id);
  processes.set(id, process);
  return process;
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

export function stateOf({ id, child, exit, changes }: Background): ProcessState {
  return {
    process_id: id,
    pid: child.programPid,
    running: !exit,
    returncode: exit?.code ?? null,
    ...exit?.signal && { signal: exit.signal },
    ...exit?.leftChildren && { left_children: true },
    ...changes,
  };
}

export function describeState({ process_id, pid, running, returncode, signal }: ProcessState): string {
  return `${process_id} (pid ${pid}) ${
    running ? "is running" : signal ? `ended by ${signal}` : `exited with ${returncode}`
  }`;
}
