// Starts servers on first use, shares them between calls, and ends those that are idle.
import { ToolError } from "#base/errors.ts";
import { Queue } from "#base/async/queue.ts";
import { vetCommand } from "../../../policy/commands.ts";
import type { Context } from "../../tool.ts";
import { profileOf } from "./profiles.ts";
import type { ServedProject } from "./project.ts";
import { LanguageServer } from "./server.ts";
import { MAX_SERVER_TIMEOUT_SECONDS } from "./timeout_field.ts";

const IDLE_SECONDS = 300;
/** Each holds hundreds of megabytes. */
const MAX_IDLE_SERVERS = 5;
const PROGRESS_EVERY_MS = 1000;

interface Slot {
  queue: Queue;
  users: number;
  server?: LanguageServer;
  idleTimer?: ReturnType<typeof setTimeout>;
}

/** The least recently used first. */
const slots = new Map<string, Slot>();

/** In the host each call brings its own settings, and must not get a server that was started under looser ones. */
function keyOf(project: ServedProject, { settings, env }: Context): string {
  const { sandbox, writable, deny, denyCredentials } = settings;
  return JSON.stringify([project, env.PATH, sandbox, writable, deny, denyCredentials]);
}

function retire(key: string): void {
  const slot = slots.get(key)!;
  slots.delete(key);
  clearTimeout(slot.idleTimer);
  slot.server?.connection.close();
}

function release(key: string, slot: Slot, idleSeconds: number): void {
  if (--slot.users > 0) return;
  if (!slot.server) return retire(key);
  slot.idleTimer = setTimeout(() => retire(key), idleSeconds * 1000);
  Deno.unrefTimer(Number(slot.idleTimer));
  const idle = [...slots].filter(([, { users }]) => users === 0);
  for (const [oldest] of idle.slice(0, -MAX_IDLE_SERVERS)) retire(oldest);
}

async function currentServer(slot: Slot, project: ServedProject, ctx: Context): Promise<LanguageServer> {
  if (slot.server && !slot.server.connection.hasEnded && await slot.server.catchUp(ctx)) return slot.server;
  await slot.server?.connection.close();
  slot.server = undefined;
  return slot.server = await LanguageServer.start(project, ctx);
}

/**
 * Runs `work` with the project's server, which by then knows of every change on disk.
 * The context that `work` gets is cancelled after `timeoutSeconds`.
 */
export async function withServer<Value>(
  project: ServedProject,
  timeoutSeconds: number,
  ctx: Context,
  work: (server: LanguageServer, ctx: Context) => Promise<Value>,
): Promise<Value> {
  vetCommand({ tool: ctx.toolName, command: project.command, reason: "language server" }, ctx.settings);
  const { name } = profileOf(project);
  const key = keyOf(project, ctx);
  const slot = slots.get(key) ?? { queue: new Queue(), users: 0 };
  slots.delete(key);
  slots.set(key, slot);
  slot.users++;
  clearTimeout(slot.idleTimer);

  const deadline = new AbortController();
  const timed = { ...ctx, signal: AbortSignal.any([ctx.signal, deadline.signal]) };
  const timer = setTimeout(() => {
    const activity = slot.server?.state.activity;
    const cause = `The language server ${name} gave no answer in ${timeoutSeconds} s`;
    const longer = `Call again, or pass ${
      ctx.view.args({ timeout_sec: Math.min(MAX_SERVER_TIMEOUT_SECONDS, timeoutSeconds * 5) })
    }.`;
    deadline.abort(
      new ToolError("timeout", `${cause}${activity ? `; it is still at work: ${activity}` : ""}.`, longer),
    );
  }, timeoutSeconds * 1000);
  let seconds = 0;
  const ticker = setInterval(
    () => ctx.progress(++seconds, undefined, `${name}: ${slot.server?.state.activity ?? "working"}`),
    PROGRESS_EVERY_MS,
  );
  try {
    return await slot.queue.run(timed.signal, async () => {
      try {
        return await work(await currentServer(slot, project, timed), timed);
      } catch (error) {
        // One that is indexing goes on, for the next call's sake. One that is silent may hang for ever.
        if (deadline.signal.aborted && !slot.server?.state.activity) await slot.server?.connection.close();
        throw error;
      }
    });
  } finally {
    clearTimeout(timer);
    clearInterval(ticker);
    release(key, slot, project.language.idleSeconds ?? IDLE_SECONDS);
  }
}
