import { ToolError, toToolError } from "#base/errors.ts";
import type { Origin } from "../../policy/settings.ts";
import { loadTool } from "../../tools/registry.ts";
import type { Actor, Caller, Context } from "../../tools/tool.ts";
import { once } from "#base/async/once.ts";
import { within } from "#base/async/waiting.ts";
import { callTool, type Scope } from "../pipeline/call.ts";
import { failureReply, type Reply } from "../pipeline/reply.ts";
import { RulesKeeper } from "../rules/keeper.ts";
import { clientHints, clientName, type InitializeParams } from "./client_facts.ts";
import type { Server } from "./sdk.ts";
import { type CallPlace, WorkspaceTracker } from "./workspace.ts";

const hookHandler = once(() => import("../hook/handler.ts"));

/** What one client's calls share: its workspace and settings, and the calls under way. */
export class Connection {
  readonly workspace: WorkspaceTracker;
  #rules = new RulesKeeper([]);
  readonly #actor: Actor = { client: "mcp", conversation: crypto.randomUUID() };
  /** The workspace of the latest call. */
  #lastWorkspace: string | undefined;
  readonly #running = new Map<Promise<Reply>, { name: string; cancel: AbortController }>();

  constructor(server: Server, origin: Origin, private readonly startScope: Scope) {
    this.workspace = new WorkspaceTracker(server, origin, startScope);
  }

  greet(params: InitializeParams): void {
    this.workspace.greet(params);
    this.#actor.client = clientName(params);
    this.#rules = new RulesKeeper(clientHints(params));
  }

  call(name: string, given: unknown, caller: Caller): Promise<Reply> {
    const cancel = new AbortController();
    if (caller.signal.aborted) cancel.abort();
    caller.signal.onabort = () => cancel.abort();
    const { signal } = cancel;
    const own = { ...caller, signal, actor: this.#actor };
    const reply = (name === "hook" ? this.#answerHook(given, own) : this.#callTool(name, given, own))
      .finally(() => this.#running.delete(reply));
    this.#running.set(reply, { name, cancel });
    return reply;
  }

  /** Cancels the calls under way, except those that `spares` accepts by tool name. */
  cancelCalls(spares: (name: string) => boolean = () => false): void {
    for (const { name, cancel } of this.#running.values()) if (!spares(name)) cancel.abort();
  }

  /** Waits for the calls under way whose tool names `counts` accepts, for `ms` at most if given. */
  async settled(counts: (name: string) => boolean, ms?: number): Promise<void> {
    const replies = Promise.all(
      [...this.#running].filter(([, { name }]) => counts(name)).map(([reply]) => reply),
    );
    await (ms === undefined ? replies : within(ms, replies));
  }

  #callTool(name: string, given: unknown, caller: Caller): Promise<Reply> {
    return this.workspace.locate(name, caller.signal).then(
      (place) => callTool(name, given, place.scope, caller, (ctx) => this.#prepare(place, ctx)),
      (error) => failureReply(toToolError(error), this.startScope.settings),
    );
  }

  /** The tool `hook` is for the client itself. It is not listed, and no limit on the model's tools binds it. */
  async #answerHook(given: unknown, caller: Caller & { actor: Actor }): Promise<Reply> {
    const text = await (await hookHandler()).answerHook({
      message: Object(given),
      caller,
      env: this.startScope.env,
      openScope: async () => (await this.workspace.locate()).scope,
      onPrompt: (ctx) => this.#rules.notice(ctx),
    });
    return { failed: false, text, notes: [], pictures: [], exitCode: 0 };
  }

  #prepare(place: CallPlace, ctx: Context): Promise<void> | undefined {
    const [before, now] = [this.#lastWorkspace, ctx.settings.workspace];
    this.#lastWorkspace = now;
    if (before !== undefined && before !== now) {
      ctx.warn(`The workspace is now ${now}, where the client is working. It was ${before}.`);
    }
    return place.unconfirmed || place.isReadOnly ? refuseWrites(place, ctx) : this.#rules.ensure(ctx);
  }
}

async function refuseWrites({ unconfirmed }: CallPlace, ctx: Context): Promise<void> {
  const { name, level, hints } = await loadTool(ctx.toolName);
  ctx.signal.throwIfAborted();
  if (unconfirmed) {
    if (level === "L1") return ctx.warn(`${unconfirmed} This call used ${ctx.settings.workspace}.`);
    const next =
      "Call again. If it goes on, the user can name the folder with the server's --workspace flag.";
    throw new ToolError("unavailable", `${unconfirmed} Nothing was done.`, next);
  }
  // What an L4 tool saves is stopped by the path policy instead, so browsing and asking still work.
  if ((level === "L2" || level === "L3") && !hints?.readOnly) {
    const next = "Only the user can change that, as with Codex's --sandbox workspace-write.";
    throw new ToolError("refused", `${name} is blocked by policy: the client is in read-only mode.`, next);
  }
}
