import { basename, dirname, join } from "node:path";
import type { InitializeResult, ServerCapabilities } from "vscode-languageserver-protocol";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { below } from "#base/files/location.ts";
import type { Context } from "../../tool.ts";
import { clientCapabilities } from "./client_capabilities.ts";
import { frameworkOf } from "./components.ts";
import type { ServerConnection } from "./connection.ts";
import { type FileChanges, FileStamps, projectFiles } from "./file_stamps.ts";
import { isScriptLanguage, languageIdOf, sourceGlobs } from "./languages.ts";
import { profileOf, type ServerProfile } from "./profiles.ts";
import type { ServedProject } from "./project.ts";
import { launchServer } from "./server_launch.ts";
import { ServerState } from "./server_state.ts";
import { SourceText, uriOf } from "./source_text.ts";

const MAX_OPENED = 200;
/** The protocol's numbers for the kinds of file event. */
const EVENT_TYPES = { created: 1, modified: 2, deleted: 3 } as const;

export function changedMeanwhile(shown: string): ToolError {
  return new ToolError("conflict", `${shown} changed while the language server was working.`, "Try again.");
}

/** The folders whose time changes when a package is installed or removed. */
function packageFolders({ root, virtualEnvironment: venv }: ServedProject, files: string[]): string[] {
  const packages = files.filter((path) => basename(path) === "package.json").map(dirname);
  const modules = [...new Set([root, ...packages])].flatMap((folder) =>
    ["node_modules", "node_modules/@types"].map((each) => join(folder, each))
  );
  if (!venv || !stat(join(venv, "lib"))) return modules;
  const versions = [...Deno.readDirSync(join(venv, "lib"))].map(({ name }) => name);
  return [".", ...versions].map((version) => join(venv, "lib", version, "site-packages"));
}

async function scan(
  project: ServedProject,
  earlier: FileStamps | undefined,
  ctx: Context,
): Promise<FileStamps> {
  const { root, language } = project;
  const names = [...sourceGlobs([language]), ...language.rootMarkers, ...language.configuration];
  const files = await projectFiles(root, { names, withIgnored: true }, ctx);
  return await FileStamps.take([...files, ...packageFolders(project, files)], earlier, ctx.signal);
}

/** Scripts can import JSON files. Ignored ones are left out, as those are mostly data, and may be very many. */
async function scanJson(
  { root, language }: ServedProject,
  earlier: FileStamps | undefined,
  ctx: Context,
): Promise<FileStamps> {
  const files = isScriptLanguage(language) ? await projectFiles(root, { names: ["*.json"] }, ctx) : [];
  return await FileStamps.take(files, earlier, ctx.signal);
}

/** A running language server, kept in step with the files on disk. One call uses it at a time. */
export class LanguageServer {
  capabilities: ServerCapabilities = {};
  /** The open files, the least recently used first. */
  readonly #opened = new Map<string, { version: number; source: SourceText }>();
  #version = 0;
  #hasClosed = false;
  /** The texts that it is given in place of the files' own. */
  #substitutes = new Map<string, SourceText>();
  /** The files of which it last saw a substitute. clangd keeps that in its index until they are opened again. */
  #substituted: string[] = [];

  private constructor(
    readonly project: ServedProject,
    readonly profile: ServerProfile,
    readonly state: ServerState,
    readonly connection: ServerConnection,
    public stamps: FileStamps,
    private jsonStamps: FileStamps,
  ) {}

  static async start(project: ServedProject, ctx: Context): Promise<LanguageServer> {
    const { root } = project;
    const [stamps, jsonStamps] = await Promise.all([
      scan(project, undefined, ctx),
      scanJson(project, undefined, ctx),
    ]);
    const profile = profileOf(project, stamps.paths);
    const workspaceFolders = [{ uri: uriOf(root), name: basename(root) }];
    const state = new ServerState(profile, workspaceFolders);
    const connection = await launchServer(project, profile, state, ctx);
    const server = new LanguageServer(project, profile, state, connection, stamps, jsonStamps);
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
      const hasFailed = connection.hasEnded && error instanceof ToolError;
      await connection.close();
      if (!hasFailed) throw error;
      // Starting it again would not help.
      const { install } = project.language;
      const next = install ? `Install it anew: ${install}.` : "Correct its command in language_servers.";
      throw new ToolError(error.code, error.message, next);
    }
    connection.notify("initialized", {});
    return server;
  }

  get maxOpened(): number {
    return this.profile.maxOpened ?? MAX_OPENED;
  }

  /** Tells it what has changed on disk. False if only a new server can be trusted to know. */
  async catchUp(ctx: Context): Promise<boolean> {
    const [stamps, jsonStamps] = await Promise.all([
      scan(this.project, this.stamps, ctx),
      scanJson(this.project, this.jsonStamps, ctx),
    ]);
    const changes = stamps.changesSince(this.stamps);
    const present = [...changes.created, ...changes.modified];
    if (!this.#canFollow(changes)) return false;
    const events = [changes, jsonStamps.changesSince(this.jsonStamps)].flatMap((each) =>
      Object.entries(EVENT_TYPES).flatMap(([kind, type]) =>
        each[kind as keyof FileChanges].map((path) => ({ uri: uriOf(path), type }))
      )
    );
    if (events.length > 0) {
      // The text of an open file hides the one on disk, and its diagnostics may depend on what changed.
      for (const path of this.#opened.keys()) this.#close(path);
      this.connection.notify("workspace/didChangeWatchedFiles", { changes: events });
      await this.connection.ping(ctx.signal);
      // Some servers ignore those events, and some take them in only later. None can ignore an open file.
      await this.open(present, ctx);
    }
    await this.#restore(ctx);
    [this.stamps, this.jsonStamps] = [stamps, jsonStamps];
    return true;
  }

  /** Whether it answers a request for diagnostics. The others publish them when they see fit. */
  get answersDiagnostics(): boolean {
    return !!(this.profile.hasTsserver || this.capabilities.diagnosticProvider) ||
      this.state.registered.has("textDocument/diagnostic");
  }

  /** Runs `work` while the server takes these texts for the files' own. Nothing is written. */
  async withTexts<Value>(sources: SourceText[], ctx: Context, work: () => Promise<Value>): Promise<Value> {
    const rankOf = (path: string): number => this.profile.opensFirst?.test(path) ? 0 : 1;
    const paths = sources.map(({ path }) => path).sort((a, b) => rankOf(a) - rankOf(b));
    // A server that publishes does not say when it has checked the other open files again.
    const closeAffected = (): void => {
      for (const path of this.answersDiagnostics ? paths : [...this.#opened.keys()]) this.#close(path);
    };
    closeAffected();
    this.#substitutes = new Map(sources.map((source) => [source.path, source]));
    this.#substituted = paths;
    let value: Value;
    try {
      await this.open(paths, ctx);
      // pyright checks a file's importers again only after a change, not when it is opened with another text.
      for (const { path, forServer } of this.answersDiagnostics ? sources : []) {
        const version = this.#opened.get(path)!.version = ++this.#version;
        const params = { textDocument: { uri: uriOf(path), version }, contentChanges: [{ text: forServer }] };
        this.connection.notify("textDocument/didChange", params);
      }
      value = await work();
    } finally {
      this.#substitutes = new Map();
      closeAffected();
    }
    await this.#restore(ctx);
    return value;
  }

  /** The text that it was sent for an open file. */
  sourceOf(path: string): SourceText | undefined {
    return this.#opened.get(path)?.source;
  }

  /** Sends it the files' present text. A file that was open before is compared, as no scan covers libraries. */
  async open(paths: string[], ctx: Context): Promise<void> {
    const sources: SourceText[] = [];
    for (const path of paths) {
      const source = this.#substitutes.get(path) ?? await SourceText.read(path, ctx);
      if (this.sourceOf(path)?.text !== source.text) this.#close(path);
      sources.push(source);
    }
    // The empty diagnostics that a server publishes for a closed file must not be taken for those of its next text.
    if (this.#hasClosed && !this.answersDiagnostics) await this.connection.ping(ctx.signal);
    this.#hasClosed = false;
    for (const source of sources) {
      const { path } = source;
      let opened = this.#opened.get(path);
      if (!opened) {
        opened = { version: ++this.#version, source };
        this.state.published.delete(path);
        const languageId = languageIdOf(path, this.project.language);
        const text = source.forServer + (this.profile.checksOnlyNewText ? `\n// ${opened.version}` : "");
        this.connection.notify("textDocument/didOpen", {
          textDocument: { uri: uriOf(path), languageId, version: opened.version, text },
        });
      }
      this.#opened.delete(path);
      this.#opened.set(path, opened);
      if (this.profile.opensOneByOne) await this.#untilParsed(ctx.signal);
    }
    const surplus = this.#opened.size - paths.length - this.maxOpened * 2;
    const oldest = [...this.#opened.keys()].slice(0, Math.max(0, surplus));
    for (const path of oldest) if (!this.#substitutes.has(path)) this.#close(path);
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
      (published.version ?? (this.profile.namesVersions ? 0 : version)) === version;
  }

  /** Waits until it knows the whole project and every open file. */
  async untilReady(signal: AbortSignal): Promise<void> {
    if (this.profile.parsesOnOpen) await this.#untilParsed(signal);
    await this.connection.until(() => this.state.isReady, signal);
  }

  async #restore(ctx: Context): Promise<void> {
    if (this.#substituted.length > 0) await this.open(this.#substituted.filter((path) => stat(path)), ctx);
    if (this.profile.parsesOnOpen) await this.#untilParsed(ctx.signal);
    this.#substituted = [];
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
    // Vue's plugin goes on listing a deleted component, and either resolves it or calls the project broken.
    if (deleted.some(frameworkOf)) return false;
    return !created.some(isSlow) && all.length <= this.maxOpened && all.every(isSource) &&
      (heedsEvents || all.length === modified.length);
  }

  #close(path: string): void {
    if (!this.#opened.delete(path)) return;
    this.#hasClosed = true;
    this.connection.notify("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
  }
}
