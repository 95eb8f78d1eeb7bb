import { realLocation } from "#base/files/location.ts";
import { stampOfFiles, tightenedBy } from "../../policy/changed_settings.ts";
import { PathPolicy } from "../../policy/paths.ts";
import { loadSettings, type Origin, type Settings } from "../../policy/settings.ts";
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
/** A burst of calls looks at the settings files only once. */
const SETTINGS_CHECK_MS = 100;

/** Where a call runs, and what the client has said of that place. */
export interface CallPlace {
  scope: Scope;
  /** Why the workspace may not be the folder in which the client is working. */
  unconfirmed?: string;
  isReadOnly: boolean;
}

/** One workspace of a connection. */
interface Workspace {
  origin: Origin;
  scope: Scope;
  /** That of the settings files when they were last read, or found unreadable. */
  stamp: string;
  checkedAt: number;
  /** Why they cannot be read now. `scope` has the settings from before. */
  problem?: unknown;
}

/** Follows the client from folder to folder, and each folder's settings files as they change. */
export class WorkspaceTracker {
  /** Absent when the client has none, or when the workspace is fixed. */
  #roots: ClientRoots | undefined;
  #named: RootsAnswer = { folders: [] };
  #sandbox: { json: string; state: CodexSandbox } | undefined;
  readonly #startStamp: string;
  #current: { folders: string; workspace: Workspace } | undefined;
  /** `scope` is `own` within the client's sandbox. */
  #narrowed: { own: Scope; sandbox: CodexSandbox; scope: Scope } | undefined;

  /** `startScope` holds for a client that names no folder. */
  constructor(
    private readonly server: Server,
    private readonly origin: Origin,
    private readonly startScope: Scope,
  ) {
    this.#startStamp = stampOfFiles(startScope.settings);
  }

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
    const { scope: own, problem } = withChangedSettings(this.#open(folders, sandbox?.state));
    // Such a file may hold restrictions. But it must not stop the hooks, or the undo that would mend it.
    if (problem && toolName && !UNDOING_TOOLS.includes(toolName)) throw problem;
    // A folder that the user has named is no guess.
    const isUsersChoice = folders.length === 0 && this.origin.env.CODEXTOOLS_WORKSPACE_ROOT;
    return {
      scope: sandbox ? this.#narrow(own, sandbox.state, toolName) : own,
      unconfirmed: isUsersChoice ? undefined : unconfirmed,
      isReadOnly: sandbox !== undefined && isReadOnly(sandbox.state),
    };
  }

  #open(folders: string[], sandbox: CodexSandbox | undefined): Workspace {
    const clientRoots = folders.length === 0 && sandbox?.folder && this.#yieldsTo(sandbox.folder)
      ? [sandbox.folder]
      : folders;
    if (clientRoots.join("\0") !== this.#current?.folders) {
      const origin = { ...this.origin, clientRoots };
      const scope = clientRoots.length > 0 ? openScope(origin) : this.startScope;
      const stamp = scope === this.startScope ? this.#startStamp : stampOfFiles(scope.settings);
      this.#current = {
        folders: clientRoots.join("\0"),
        workspace: { origin, scope, stamp, checkedAt: -Infinity },
      };
    }
    return this.#current.workspace;
  }

  #narrow(own: Scope, sandbox: CodexSandbox, toolName: string): Scope {
    if (UNDOING_TOOLS.includes(toolName)) return within(forUndo(sandbox), own);
    if (this.#narrowed?.own !== own || this.#narrowed.sandbox !== sandbox) {
      this.#narrowed = { own, sandbox, scope: within(sandbox, own) };
    }
    return this.#narrowed.scope;
  }

  /** Codex's folder takes the place of the one that we were started in, not of one that the user has named. */
  #yieldsTo(folder: string): boolean {
    const { workspace } = this.startScope.settings;
    return folder !== workspace && !this.origin.flags.workspace &&
      workspace === realLocation(this.origin.cwd);
  }
}

function withChangedSettings(workspace: Workspace): Workspace {
  const { origin, scope, stamp, checkedAt } = workspace;
  if (performance.now() - checkedAt < SETTINGS_CHECK_MS) return workspace;
  workspace.checkedAt = performance.now();
  workspace.stamp = stampOfFiles(scope.settings);
  if (workspace.stamp === stamp && !workspace.problem) return workspace;
  try {
    workspace.scope = under(tightenedBy(scope.settings, loadSettings(origin)), scope);
    workspace.problem = undefined;
  } catch (error) {
    workspace.problem = error;
  }
  return workspace;
}

function within(sandbox: CodexSandbox, scope: Scope): Scope {
  return under(settingsWithin(sandbox, scope.settings), scope);
}

function under(settings: Settings, scope: Scope): Scope {
  return { ...scope, settings, paths: new PathPolicy(settings, scope.paths.base) };
}

async function rootsFor(toolName: string, roots: ClientRoots, signal?: AbortSignal): Promise<RootsAnswer> {
  const mayWrite = TOOL_GROUPS.has(toolName) && (await loadTool(toolName)).level !== "L1";
  return await (mayWrite ? roots.ask(signal) : roots.forReading());
}
