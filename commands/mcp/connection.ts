import { toToolError } from "../../policy/_base/errors.ts";
import type { Origin } from "../../policy/settings.ts";
import type { Caller } from "../../tools/tool.ts";
import { within } from "../../policy/_base/waiting.ts";
import { callTool, openScope, type Scope } from "../pipeline/call.ts";
import { failureReply, type Reply } from "../pipeline/reply.ts";
import { RulesKeeper } from "../rules/sync.ts";
import { clientHints, foldersNamedIn, type InitializeParams, localFolders } from "./client_facts.ts";
import type { Server } from "./sdk.ts";

const ROOTS_WAIT_MS = 2000;

/** What one client's calls share: its workspace and settings, and the calls under way. */
export class Connection {
  initializeParams: InitializeParams = {};
  readonly #rules = new RulesKeeper(() => clientHints(this.initializeParams));
  #scope: Promise<Scope> | undefined;
  readonly #running = new Map<Promise<Reply>, { name: string; cancel: AbortController }>();

  /** `startScope` holds until the client names a workspace. */
  constructor(
    private readonly server: Server,
    private readonly origin: Origin,
    private readonly startScope: Scope,
  ) {}

  scope(): Promise<Scope> {
    // A broken settings file is read again on the next call, so that repairing it needs no restart.
    return this.#scope ??= this.#findScope().catch((error) => {
      this.forgetScope();
      throw error;
    });
  }

  forgetScope(): void {
    this.#scope = undefined;
  }

  call(name: string, given: unknown, caller: Caller): Promise<Reply> {
    const cancel = new AbortController();
    if (caller.signal.aborted) cancel.abort();
    caller.signal.onabort = () => cancel.abort();
    const reply = this.scope().then(
      (scope) =>
        callTool(name, given, scope, { ...caller, signal: cancel.signal }, (ctx) => this.#rules.ensure(ctx)),
      (error) => failureReply(toToolError(error), this.startScope.settings),
    ).finally(() => this.#running.delete(reply));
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

  async #findScope(): Promise<Scope> {
    if (this.origin.flags.workspace) return this.startScope;
    let clientRoots = foldersNamedIn(this.initializeParams);
    if (clientRoots.length === 0 && this.server.getClientCapabilities()?.roots) {
      const answer = await this.server.listRoots(undefined, { timeout: ROOTS_WAIT_MS }).catch(() =>
        undefined
      );
      clientRoots = localFolders(answer?.roots.map((root: { uri: string }) => root.uri) ?? []);
    }
    return clientRoots.length > 0 ? openScope({ ...this.origin, clientRoots }) : this.startScope;
  }
}
