// Starts servers on first use, shares them between calls, and ends those that are idle.
import { dirname } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { Queue } from "#base/async/queue.ts";
import { vetCommand } from "../../../policy/commands.ts";
import type { Context } from "../../tool.ts";
import { listPaths } from "../text/mod.ts";
import { type EditedFile, onEdit } from "../transaction/mod.ts";
import { checkEdit, type RunningServer } from "./edit_check.ts";
import { languageIdOf } from "./languages.ts";
import { profileOf } from "./profiles.ts";
import type { ServedProject } from "./project.ts";
import { LanguageServer } from "./server.ts";
import { MAX_SERVER_TIMEOUT_SECONDS } from "./timeout_field.ts";
import { WrittenFiles } from "./written_files.ts";

const IDLE_SECONDS = 300;
/** Each holds hundreds of megabytes. */
const MAX_IDLE_SERVERS = 5;
const PROGRESS_EVERY_MS = 1000;

interface Slot {
  queue: Queue;
  users: number;
  server?: LanguageServer;
  /** The call whose turn it is. */
  holder?: { ctx: Context; written: WrittenFiles };
  idleTimer?: ReturnType<typeof setTimeout>;
}

/** The least recently used first. */
const slots = new Map<string, Slot>();

/** In the host each call brings its own settings, and must not get a server that was started under looser ones. */
function keyOf(project: ServedProject, { settings, env }: Context): string {
  const { sandbox, clientSandbox, writable, deny, denyCredentials } = settings;
  return JSON.stringify([project, env.PATH, sandbox, clientSandbox, writable, deny, denyCredentials]);
}

function retire(key: string): void {
  const slot = slots.get(key)!;
  slots.delete(key);
  clearTimeout(slot.idleTimer);
  slot.server?.connection.close();
}

function acquire(slot: Slot): void {
  slot.users++;
  clearTimeout(slot.idleTimer);
}

function release(key: string, slot: Slot, { language: { idleSeconds = IDLE_SECONDS } }: ServedProject): void {
  if (--slot.users > 0) return;
  if (!slot.server) return retire(key);
  slot.idleTimer = setTimeout(() => retire(key), idleSeconds * 1000);
  Deno.unrefTimer(Number(slot.idleTimer));
  const idle = [...slots].filter(([, { users }]) => users === 0);
  for (const [oldest] of idle.slice(0, -MAX_IDLE_SERVERS)) retire(oldest);
}

/** Whether a call that needs the project's server would find it running. */
export function isRunning(project: ServedProject, ctx: Context): boolean {
  return slots.get(keyOf(project, ctx))?.server?.connection.hasEnded === false;
}

function lend(key: string, slot: Slot, server: LanguageServer, ctx: Context): RunningServer {
  const use: RunningServer["use"] = (signal, work) => {
    const run = async (): Promise<void> => {
      if (await server.catchUp({ ...ctx, signal })) return await work(server);
      // Only a call that needs it may start it again. Until then, edits need not say the same again and again.
      server.connection.close();
      throw new ToolError("unavailable", "The language server must be started anew.");
    };
    // A rename makes its edit during its own turn.
    if (slot.holder?.ctx === ctx) return run();
    acquire(slot);
    return slot.queue.run(signal, run).finally(() => release(key, slot, server.project));
  };
  return { project: server.project, use };
}

async function afterEdit(files: EditedFile[], ctx: Context): Promise<void> {
  const running: RunningServer[] = [];
  for (const [key, slot] of slots) {
    const { server, holder } = slot;
    holder?.written.except(files.map(({ path }) => path));
    if (server?.connection.hasEnded === false && key === keyOf(server.project, ctx)) {
      running.push(lend(key, slot, server, ctx));
    }
  }
  await checkEdit(files, running, ctx);
}

async function currentServer(slot: Slot, project: ServedProject, ctx: Context): Promise<LanguageServer> {
  if (slot.server && !slot.server.connection.hasEnded && await slot.server.catchUp(ctx)) return slot.server;
  await slot.server?.connection.close();
  slot.server = undefined;
  onEdit(afterEdit);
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
  acquire(slot);

  const deadline = new AbortController();
  const timed = { ...ctx, signal: AbortSignal.any([ctx.signal, deadline.signal]) };
  const timer = setTimeout(() => {
    const activity = slot.server?.state.activity;
    const cause = `The language server ${name} gave no answer in ${timeoutSeconds} s`;
    const args = { timeout_sec: Math.min(MAX_SERVER_TIMEOUT_SECONDS, timeoutSeconds * 5) };
    const state = activity ? `; it is still at work: ${activity}` : "";
    deadline.abort(new ToolError("timeout", `${cause}${state}.`, advice`Call again, or pass ${{ args }}.`));
  }, timeoutSeconds * 1000);
  const isSource = (path: string): boolean => languageIdOf(path, project.language) !== undefined;
  let seconds = 0;
  const ticker = setInterval(
    () => ctx.progress(++seconds, undefined, `${name}: ${slot.server?.state.activity ?? "working"}`),
    PROGRESS_EVERY_MS,
  );
  try {
    return await slot.queue.run(timed.signal, async () => {
      const written = new WrittenFiles([project.root]);
      slot.holder = { ctx, written };
      try {
        const server = await currentServer(slot, project, timed);
        written.watch(server.stamps.paths.filter((path) => !isSource(path)).map(dirname));
        return await work(server, timed);
      } catch (error) {
        // One that is indexing goes on, for the next call's sake. One that is silent may hang for ever.
        if (deadline.signal.aborted && !slot.server?.state.activity) await slot.server?.connection.close();
        throw error;
      } finally {
        slot.holder = undefined;
        const paths = written.list().filter((path) => !isSource(path) && !ctx.paths.isDenied(path));
        if (paths.length > 0) {
          ctx.warn(`Written into the project while ${name} ran: ${listPaths(paths, paths.length, ctx.view)}`);
        }
      }
    });
  } finally {
    clearTimeout(timer);
    clearInterval(ticker);
    release(key, slot, project);
  }
}
