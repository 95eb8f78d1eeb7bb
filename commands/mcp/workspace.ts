import { realLocation } from "#base/files/location.ts";
import { PathPolicy } from "../../policy/paths.ts";
import type { Origin } from "../../policy/settings.ts";
import { loadTool, TOOL_GROUPS } from "../../tools/registry.ts";
import { openScope, type Scope } from "../pipeline/call.ts";
import { foldersNamedIn, type InitializeParams } from "./client_facts.ts";
import { ClientRoots, type RootsAnswer } from "./client_roots.ts";
import {
  type CodexSandbox,
  forUndo,
  isReadOnly,
  readCodexSandbox,
  SANDBOX_LAUNCHER_KEY,
  SANDBOX_STATE_KEY,
  settingsWithin,
} from "./codex_sandbox.ts";
import type { Server } from "./sdk.ts";

const UNDOING_TOOLS = ["fs_undo", "ui_review"];

/** Where a call runs, and what the client has said of that place. */
export interface CallPlace {
  scope: Scope;
  /** Why the workspace may not be the folder in which the client is working. */
  unconfirmed?: string;
  isReadOnly: boolean;
}

/** Follows the client from folder to folder. Settings are read anew only when it has moved. */
export class WorkspaceTracker {
  /** Absent when the client has none, or when the workspace is fixed. */
  #roots: ClientRoots | undefined;
  #named: RootsAnswer = { folders: [] };
  #sandbox: { json: string; state: CodexSandbox } | undefined;
  /** `own` is the scope before the client's sandbox narrows it. */
  #opened: { key: string; own: Scope; scope: Scope } | undefined;

  /** `startScope` holds for a client that names no folder. */
  constructor(
    private readonly server: Server,
    private readonly origin: Origin,
    private readonly startScope: Scope,
  ) {}

  greet(params: InitializeParams): void {
    const isFixed = Boolean(this.origin.flags.workspace);
    this.#named = { folders: isFixed ? [] : foldersNamedIn(params) };
    const asks = !isFixed && this.#named.folders.length === 0 && Object(params.capabilities).roots;
    this.#roots = asks ? new ClientRoots(this.server) : undefined;
  }

  rootsChanged(): void {
    this.#roots?.expire();
  }

  /** Takes in what a call's `_meta` says of Codex's sandbox. That holds until another call says more. */
  noteCall(meta: Record<string, unknown> | undefined): void {
    const [state, launcher] = [meta?.[SANDBOX_STATE_KEY], meta?.[SANDBOX_LAUNCHER_KEY]];
    if (!state) return;
    const json = JSON.stringify([state, launcher]);
    if (json === this.#sandbox?.json) return;
    this.#sandbox = { json, state: readCodexSandbox(state, launcher, this.origin.env) };
  }

  /** For a call of the named tool, or without a name for a listing. Throws if the settings there are broken. */
  async locate(toolName = "", signal?: AbortSignal): Promise<CallPlace> {
    const sandbox = this.#sandbox;
    const { folders, unconfirmed } = this.#roots
      ? await rootsFor(toolName, this.#roots, signal)
      : this.#named;
    const key = `${folders.join("\0")}\0${sandbox?.json}`;
    if (key !== this.#opened?.key) {
      const own = this.#open(folders, sandbox?.state);
      this.#opened = { key, own, scope: sandbox ? within(sandbox.state, own) : own };
    }
    const { own, scope } = this.#opened;
    // A folder that the user has named is no guess.
    const isUsersChoice = folders.length === 0 && this.origin.env.CODEXTOOLS_WORKSPACE_ROOT;
    return {
      scope: sandbox && UNDOING_TOOLS.includes(toolName) ? within(forUndo(sandbox.state), own) : scope,
      unconfirmed: isUsersChoice ? undefined : unconfirmed,
      isReadOnly: sandbox !== undefined && isReadOnly(sandbox.state),
    };
  }

  #open(folders: string[], sandbox: CodexSandbox | undefined): Scope {
    const clientRoots = folders.length === 0 && sandbox?.folder && this.#yieldsTo(sandbox.folder)
      ? [sandbox.folder]
      : folders;
    return clientRoots.length > 0 ? openScope({ ...this.origin, clientRoots }) : this.startScope;
  }

  /** Codex's folder takes the place of the one that we were started in, not of one that the user has named. */
  #yieldsTo(folder: string): boolean {
    const { workspace } = this.startScope.settings;
    return folder !== workspace && !this.origin.flags.workspace &&
      workspace === realLocation(this.origin.cwd);
  }
}

function within(sandbox: CodexSandbox, scope: Scope): Scope {
  const settings = settingsWithin(sandbox, scope.settings);
  return { ...scope, settings, paths: new PathPolicy(settings, scope.paths.base) };
}

async function rootsFor(toolName: string, roots: ClientRoots, signal?: AbortSignal): Promise<RootsAnswer> {
  const mayWrite = TOOL_GROUPS.has(toolName) && (await loadTool(toolName)).level !== "L1";
  return await (mayWrite ? roots.ask(signal) : roots.forReading());
}
