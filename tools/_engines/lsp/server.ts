import { basename, join } from "node:path";
import type { InitializeResult, ServerCapabilities } from "vscode-languageserver-protocol";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { below } from "#base/files/location.ts";
import type { Context } from "../../tool.ts";
import { childEnvironment } from "../process/launch.ts";
import { ServerConnection } from "./connection.ts";
import { type FileChanges, FileStamps, projectFiles } from "./file_stamps.ts";
import { languageIdOf, sourceGlobs } from "./languages.ts";
import { profileOf, type ServerProfile } from "./profiles.ts";
import type { ServedProject } from "./project.ts";
import { ServerState } from "./server_state.ts";
import { SourceText, uriOf } from "./source_text.ts";

const MAX_OPENED = 200;
/** The protocol's numbers for the kinds of file event. */
const EVENT_TYPES = { created: 1, modified: 2, deleted: 3 } as const;

export function changedMeanwhile(shown: string): ToolError {
  return new ToolError("conflict", `${shown} changed while the language server was working.`, "Try again.");
}

function clientCapabilities({ hasEndlessProgress, hasTsserver, splitsRenames }: ServerProfile): object {
  const canRegister = { dynamicRegistration: true };
  return {
    general: { positionEncodings: ["utf-16"] },
    window: { workDoneProgress: !hasEndlessProgress },
    workspace: {
      configuration: true,
      workspaceFolders: true,
      didChangeWatchedFiles: canRegister,
      // jdtls moves a renamed class's file only for a client that declares all three.
      workspaceEdit: { documentChanges: true, resourceOperations: ["create", "rename", "delete"] },
      fileOperations: { willRename: !splitsRenames },
    },
    textDocument: {
      definition: {},
      references: {},
      rename: {},
      diagnostic: canRegister,
      // Without this it does not check every file that is opened.
      publishDiagnostics: hasTsserver ? undefined : { versionSupport: true },
    },
    experimental: { serverStatusNotification: true },
  };
}

/** The folders whose time changes when a package is installed or removed. */
function packageFolders({ root, virtualEnvironment: venv }: ServedProject): string[] {
  const modules = ["node_modules", "node_modules/@types"].map((each) => join(root, each));
  if (!venv || !stat(join(venv, "lib"))) return modules;
  const versions = [...Deno.readDirSync(join(venv, "lib"))].map(({ name }) => name);
  return [".", ...versions].map((version) => join(venv, "lib", version, "site-packages"));
}

/** In the sandbox the home folder is read-only, and gopls loads no package without a cache that it can write. */
function cacheVariables({ settings }: Context): Record<string, string> {
  return settings.sandbox === "off" ? {} : { XDG_CACHE_HOME: join(settings.scratchDir, "cache") };
}

async function scan(
  project: ServedProject,
  earlier: FileStamps | undefined,
  ctx: Context,
): Promise<FileStamps> {
  const { root, language } = project;
  const names = [...sourceGlobs([language]), ...language.rootMarkers, ...language.configuration];
  const files = await projectFiles(root, { names, withIgnored: true }, ctx);
  return await FileStamps.take([...files, ...packageFolders(project)], earlier, ctx.signal);
}

/** A running language server, kept in step with the files on disk. One call uses it at a time. */
export class LanguageServer {
  capabilities: ServerCapabilities = {};
  /** The open files, the least recently used first. */
  readonly #opened = new Map<string, { version: number; source: SourceText }>();
  #version = 0;

  private constructor(
    readonly project: ServedProject,
    readonly profile: ServerProfile,
    readonly state: ServerState,
    readonly connection: ServerConnection,
    public stamps: FileStamps,
  ) {}

  static async start(project: ServedProject, ctx: Context): Promise<LanguageServer> {
    const { root, command } = project;
    const profile = profileOf(project);
    const workspaceFolders = [{ uri: uriOf(root), name: basename(root) }];
    const state = new ServerState(profile, workspaceFolders);
    const stamps = await scan(project, undefined, ctx);
    const launch = {
      command,
      cwd: root,
      env: childEnvironment(ctx.env, root, cacheVariables(ctx)),
      sandbox: ctx,
    };
    const connection = await ServerConnection.start(profile.name, launch, state);
    const server = new LanguageServer(project, profile, state, connection, stamps);
    try {
      const { capabilities } = await connection.request<InitializeResult>("initialize", {
        // In the sandbox it cannot see our process, and would take it for dead.
        processId: null,
        clientInfo: { name: "codextools" },
        rootUri: uriOf(root),
        workspaceFolders,
        capabilities: clientCapabilities(profile),
        initializationOptions: profile.initializationOptions,
      }, ctx.signal);
      server.capabilities = capabilities;
    } catch (error) {
      await connection.close();
      throw error;
    }
    connection.notify("initialized", {});
    return server;
  }

  get maxOpened(): number {
    return this.profile.maxOpened ?? MAX_OPENED;
  }

  /** Tells it what has changed on disk. False if only a new server can be trusted to know. */
  async catchUp(ctx: Context): Promise<boolean> {
    const stamps = await scan(this.project, this.stamps, ctx);
    const changes = stamps.changesSince(this.stamps);
    const present = [...changes.created, ...changes.modified];
    if (!this.#canFollow(changes)) return false;
    if (present.length + changes.deleted.length > 0) {
      // The text of an open file hides the one on disk, and its diagnostics may depend on what changed.
      for (const path of this.#opened.keys()) this.#close(path);
      const events = Object.entries(EVENT_TYPES).flatMap(([kind, type]) =>
        changes[kind as keyof FileChanges].map((path) => ({ uri: uriOf(path), type }))
      );
      this.connection.notify("workspace/didChangeWatchedFiles", { changes: events });
      await this.connection.ping(ctx.signal);
      // Some servers ignore those events, and some take them in only later. None can ignore an open file.
      await this.open(present, ctx);
      if (this.profile.parsesOnOpen) await this.#untilParsed(ctx.signal);
    }
    this.stamps = stamps;
    return true;
  }

  /** The text that it was sent for an open file. */
  sourceOf(path: string): SourceText | undefined {
    return this.#opened.get(path)?.source;
  }

  /** Sends it the files' present text. A file that was open before is compared, as no scan covers libraries. */
  async open(paths: string[], ctx: Context): Promise<void> {
    for (const path of paths) {
      const source = await SourceText.read(path, ctx);
      let opened = this.#opened.get(path);
      if (opened?.source.text !== source.text) {
        if (opened) this.#close(path);
        opened = { version: ++this.#version, source };
        this.state.published.delete(path);
        const languageId = languageIdOf(path, this.project.language);
        this.connection.notify("textDocument/didOpen", {
          textDocument: { uri: uriOf(path), languageId, version: opened.version, text: source.forServer },
        });
      }
      this.#opened.delete(path);
      this.#opened.set(path, opened);
    }
    const surplus = this.#opened.size - paths.length - this.maxOpened * 2;
    for (const path of [...this.#opened.keys()].slice(0, Math.max(0, surplus))) this.#close(path);
    this.state.expectProgress();
  }

  /** Opens files and waits until it is ready. Fails if one has changed, as positions in it would then be wrong. */
  async openAsRead(sources: SourceText[], ctx: Context, further: string[] = []): Promise<void> {
    await this.open([...new Set([...sources.map(({ path }) => path), ...further])], ctx);
    const changed = sources.find(({ path, text }) => this.sourceOf(path)!.text !== text);
    if (changed) throw changedMeanwhile(ctx.view.path(changed.path));
    await this.untilReady(ctx.signal);
  }

  /** Whether it has published diagnostics for the text that it was last sent. */
  hasPublished(path: string): boolean {
    const published = this.state.published.get(path);
    const version = this.#opened.get(path)?.version;
    return published !== undefined &&
      (published.version ?? (this.profile.parsesOnOpen ? 0 : version)) === version;
  }

  /** Waits until it knows the whole project and every open file. */
  async untilReady(signal: AbortSignal): Promise<void> {
    if (this.profile.parsesOnOpen) await this.#untilParsed(signal);
    await this.connection.until(() => this.state.isReady, signal);
  }

  #untilParsed(signal: AbortSignal): Promise<void> {
    return this.connection.until(() => this.#opened.keys().every((path) => this.hasPublished(path)), signal);
  }

  #canFollow({ created, modified, deleted }: FileChanges): boolean {
    const all = [...created, ...modified, ...deleted];
    const isSource = (path: string): boolean => languageIdOf(path, this.project.language) !== undefined;
    const heedsEvents = this.state.registered.has("workspace/didChangeWatchedFiles");
    const isSlow = (path: string): boolean =>
      !!this.profile.slowToNotice?.test(below(path, this.project.root)!);
    return !created.some(isSlow) && all.length <= this.maxOpened && all.every(isSource) &&
      (heedsEvents || all.length === modified.length);
  }

  #close(path: string): void {
    this.#opened.delete(path);
    this.connection.notify("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
  }
}
