import type {
  ConfigurationParams,
  Diagnostic,
  PublishDiagnosticsParams,
  RegistrationParams,
} from "vscode-languageserver-protocol";
import { shorten } from "#base/text/strings.ts";
import type { ServerListener } from "./connection.ts";
import type { LoadError, ServerProfile, StatusNotice } from "./profiles.ts";
import { pathOfUri } from "./source_text.ts";

/** A server may ask for a progress token and never use it. */
const UNUSED_TOKEN_MS = 3000;

interface ProgressNotice {
  token: string | number;
  value: { kind: "begin" | "report" | "end"; title?: string; message?: string };
}

/** Listens to a server, and knows from that whether it is ready and what it has published. */
export class ServerState implements ServerListener {
  /** The methods that it registered for after its start. */
  readonly registered = new Set<string>();
  readonly published = new Map<string, { version?: number; diagnostics: Diagnostic[] }>();
  lastPublishedAt = 0;
  /** Why it could not load the project, in its own words. */
  loadError: LoadError | null = null;
  #errorToken?: string | number;
  readonly #tasks = new Map<string | number, { title?: string; message?: string; expiresAt: number }>();
  #progressDueAt = 0;
  #saidReady: boolean;

  constructor(private readonly profile: ServerProfile, private readonly folders: object[]) {
    this.#saidReady = !profile.readiness;
  }

  /** Call this when it has been given its first file, which is when most servers begin to index. */
  expectProgress(): void {
    if (this.#progressDueAt === 0) {
      this.#progressDueAt = performance.now() + (this.profile.progressDueMs ?? 0);
    }
  }

  get isReady(): boolean {
    const now = performance.now();
    return this.#saidReady && now >= this.#progressDueAt &&
      this.#tasks.values().every(({ expiresAt }) => now > expiresAt);
  }

  /** What it says that it is doing, such as "indexing 12/80". */
  get activity(): string | undefined {
    const task = this.#tasks.values().find(({ title }) => title);
    return task
      ? shorten(`${task.title} ${task.message ?? ""}`.trim(), 80)
      : this.#saidReady
      ? undefined
      : "loading";
  }

  answer(method: string, params: unknown): unknown {
    switch (method) {
      case "workspace/configuration":
        return (params as ConfigurationParams).items.map(({ section }) => this.#setting(section));
      case "workspace/workspaceFolders":
        return this.folders;
      case "workspace/applyEdit":
        return { applied: false };
      case "client/registerCapability":
        for (const each of (params as RegistrationParams).registrations) this.registered.add(each.method);
        return null;
      case "window/workDoneProgress/create": {
        const { token } = params as ProgressNotice;
        if (!this.#tasks.has(token)) {
          this.#tasks.set(token, { expiresAt: performance.now() + UNUSED_TOKEN_MS });
        }
        return null;
      }
    }
  }

  hear(method: string, params: unknown): void {
    const notice = params as StatusNotice;
    if (this.profile.hasDied?.(method, notice)) throw new Error(notice.message);
    this.#saidReady = this.profile.readiness?.(method, notice) ?? this.#saidReady;
    const loadError = this.profile.loadError?.(method, notice);
    if (loadError !== undefined) this.loadError = loadError;
    if (method === "$/progress") this.#noteProgress(params as ProgressNotice);
    if (method !== "textDocument/publishDiagnostics") return;
    const { uri, version, diagnostics } = params as PublishDiagnosticsParams;
    const path = pathOfUri(uri);
    if (path) this.published.set(path, { version: version ?? undefined, diagnostics });
    this.lastPublishedAt = performance.now();
  }

  #noteProgress({ token, value: { kind, title, message } }: ProgressNotice): void {
    this.#progressDueAt = -1;
    if (title && title === this.profile.errorProgress) this.#errorToken = token;
    if (token === this.#errorToken) {
      this.loadError = kind === "end" ? null : { message: message ?? title ?? "" };
    }
    if (kind === "end" || token === this.#errorToken) this.#tasks.delete(token);
    else if (kind === "begin" || this.#tasks.has(token)) {
      this.#tasks.set(token, { title: title ?? this.#tasks.get(token)?.title, message, expiresAt: Infinity });
    }
  }

  #setting(section = ""): unknown {
    const { settings = {} } = this.profile;
    const names = section.split(".").filter(Boolean);
    return settings[section] ??
      names.reduce<unknown>((value, name) => (value as Record<string, unknown>)?.[name], settings) ?? null;
  }
}
