// How the servers differ. Above all, an early request gets a partial answer that looks complete,
// and each server has its own way to say that it is ready.
import { join } from "node:path";
import type { ExecuteCommandParams } from "vscode-languageserver-protocol";
import { stat } from "#base/files/entries.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { programName } from "../../../policy/commands/words.ts";
import { VENV_PROGRAMS } from "./installed_server.ts";
import { javaSourceFolders } from "./java_sources.ts";
import type { ServedProject } from "./project.ts";
import { uriOf } from "./source_text.ts";

/** The parts of servers' own notifications that tell their state. */
export interface StatusNotice {
  message?: string;
  type?: string | number;
  quiescent?: boolean;
  health?: string;
  data?: { denoJson: object | null }[];
}

export interface LoadError {
  message: string;
  isWarning?: boolean;
}

export interface ServerProfile {
  name: string;
  /** Nothing is known about when it is ready. */
  isUnknown?: boolean;
  initializationOptions?: Record<string, unknown>;
  /** The answers to its questions about configuration. */
  settings?: Record<string, unknown>;
  /** Whether a notification says that it is ready or busy. With this, it is busy until it has said otherwise. */
  readiness?(method: string, notice: StatusNotice): boolean | undefined;
  /** What a notification says is wrong with the project's files; null takes that back. */
  loadError?(method: string, notice: StatusNotice): LoadError | null | undefined;
  /** The title of a progress that shows a loading error, and that never ends. */
  errorProgress?: string;
  /** How long after its first answer it may publish the errors of a project file. It is silent if there are none. */
  loadErrorsDueMs?: number;
  /** Whether a notification says that the compiler behind it has died. It would go on with empty answers. */
  hasDied?(method: string, notice: StatusNotice): boolean;
  /** Added to its command, also to the user's own. */
  requiredFlags?: string[];
  /** The flag for the folder of its index. Each start gets an empty one, as it would trust an outdated index. */
  dataFolderFlag?: string;
  /** Its progress is that of checking the open files, which no answer depends on, and it may never end. */
  hasEndlessProgress?: boolean;
  /** How long after its start it may take to announce that it is indexing. */
  progressDueMs?: number;
  /** It knows an opened file only once it has published its diagnostics, and those need no index. */
  parsesOnOpen?: boolean;
  /** The files that others include. It parses a file at once, and takes from disk those that are not yet open. */
  opensFirst?: RegExp;
  /** Opening a file cancels its check of the file before, whose diagnostics it then never publishes. */
  opensOneByOne?: boolean;
  /** It repeats its last diagnostics for a text that it has seen, whatever has changed in other files. */
  checksOnlyNewText?: boolean;
  /** Diagnostics that it publishes without a version are not about the open text. */
  namesVersions?: boolean;
  /** The command that makes it publish a file's diagnostics at once. Left to itself, it may never do so. */
  refreshCommand?(uri: string): ExecuteCommandParams;
  /** Its published diagnostics come in parts and name no version, so the compiler behind it is asked. */
  hasTsserver?: boolean;
  /** Asked to rename an imported name, it only gives that one import an alias. */
  aliasesImports?: boolean;
  /** It finds references in every open file, but renames only in those that the project's settings list. */
  renamesOnlyListedFiles?: boolean;
  /** If the client says that it announces moves, a module's rename comes as a move alone, without the edits. */
  splitsRenames?: boolean;
  /** Paths below the root at which it takes in a new file only some time later, without saying so. */
  slowToNotice?: RegExp;
  /** A source file names its folder, so a move to another folder must edit it. */
  namesFolderInFile?: boolean;
  /** Its references leave the definitions out. */
  omitsDefinitions?: boolean;
  /** It takes a method and its overrides for unrelated symbols. */
  ignoresOverrides?: boolean;
  /** It offers a missing import as a completion, not as a quick fix. */
  completesImports?: boolean;
  /** What its diagnostics leave out. */
  diagnosticsCaveat?: string;
  /** How many files one call may open beside those that it was asked about. */
  maxOpened?: number;
}

const pyright = ({ virtualEnvironment: venv }: ServedProject): Partial<ServerProfile> => ({
  renamesOnlyListedFiles: true,
  settings: {
    python: { pythonPath: venv && join(venv, VENV_PROGRAMS, IS_WINDOWS ? "python.exe" : "python") },
  },
  hasEndlessProgress: true,
  completesImports: true,
  ignoresOverrides: true,
  loadError: (method, { message = "" }) =>
    method === "window/logMessage" && /^Config file .* could not be/.test(message) ? { message } : undefined,
  readiness: (method, { message = "" }) =>
    (method === "window/logMessage" && /^(Found \d+ source file|No source files found)/.test(message)) ||
    undefined,
});

// Left to itself, TypeScript downloads type packages.
const NO_DOWNLOADS = { disableAutomaticTypeAcquisition: true };
const nativeTypescript = (): Partial<ServerProfile> => ({
  aliasesImports: true,
  loadErrorsDueMs: 300,
  settings: {
    typescript: NO_DOWNLOADS,
    "js/ts": { ...NO_DOWNLOADS, tsserver: { automaticTypeAcquisition: { enabled: false } } },
  },
});

const DENO_SETTINGS = { enable: true, lint: false };

function jdtls({ root, language }: ServedProject, files: string[]): Partial<ServerProfile> {
  const hasBuildFile = language.rootMarkers.some((name) => stat(join(root, name)));
  const sources = hasBuildFile ? [] : files.filter((path) => path.endsWith(".java"));
  const project = hasBuildFile ? {} : { sourcePaths: javaSourceFolders(sources, root) };
  return {
    dataFolderFlag: "-data",
    namesFolderInFile: true,
    refreshCommand: (uri) => ({
      command: "java.project.refreshDiagnostics",
      arguments: [uri, "thisFile", false],
    }),
    initializationOptions: {
      settings: { java: { project, import: { generatesMetadataFilesAtProjectRoot: false } } },
      // Without a build file it loads the project only once it has heard of a source file.
      triggerFiles: sources.slice(0, 1).map(uriOf),
      // Without this it gives no definition for a library's method, which then looks like a missed use.
      extendedClientCapabilities: { classFileContentsSupport: true },
    },
    readiness: (method, { type }) => (method === "language/status" && type === "ServiceReady") || undefined,
  };
}

const PROFILES: Record<string, (project: ServedProject, files: string[]) => Partial<ServerProfile>> = {
  "tsc": nativeTypescript,
  "tsgo": nativeTypescript,
  "typescript-language-server": ({ typescript, plugins = [] }) => ({
    initializationOptions: {
      disableAutomaticTypingAcquisition: true,
      // Its syntax server answers from one file alone while the project loads.
      tsserver: {
        useSyntaxServer: "never",
        useClientFileWatcher: true,
        path: typescript && join(typescript, "lib", "tsserver.js"),
      },
      plugins: plugins.map(({ framework, location }) => ({
        name: framework.plugin,
        location,
        languages: framework.separateChecker ? [] : [framework.name],
      })),
    },
    hasDied: (method, { message = "" }) =>
      method === "window/logMessage" && /\[tsserver\] Exited/.test(message),
    hasTsserver: true,
    aliasesImports: true,
  }),
  "deno": () => ({
    initializationOptions: DENO_SETTINGS,
    settings: { deno: DENO_SETTINGS },
    aliasesImports: true,
    loadError: (method, { data }) =>
      method === "deno/didRefreshDenoConfigurationTree"
        ? data?.some(({ denoJson }) => denoJson) ? null : { message: "deno.json could not be read." }
        : undefined,
  }),
  "pyright-langserver": pyright,
  "basedpyright-langserver": pyright,
  "clangd": ({ root }) => ({
    parsesOnOpen: true,
    namesVersions: true,
    maxOpened: 40,
    // Without this it reads headers from disk, and a comparison with their earlier text would show nothing.
    requiredFlags: ["--use-dirty-headers"],
    opensFirst: /\.(h|hh|hpp|hxx)$/i,
    progressDueMs: [".", "build"].some((each) => stat(join(root, each, "compile_commands.json")))
      ? 15_000
      : 0,
  }),
  "gopls": () => ({
    initializationOptions: { pullDiagnostics: true },
    errorProgress: "Error loading workspace",
  }),
  "rust-analyzer": () => ({
    // It would run `cargo check`, whose findings cannot be asked for.
    initializationOptions: { checkOnSave: false },
    settings: { "rust-analyzer": { checkOnSave: false } },
    diagnosticsCaveat: "rust-analyzer finds only some of the compiler's errors. Run cargo check for all.",
    splitsRenames: true,
    // Cargo makes a target of each of these.
    slowToNotice: /(^|\/)((tests|examples|benches|src\/bin)\/|(main|lib|build)\.rs$)/,
    readiness: (method, { quiescent }) => method === "experimental/serverStatus" ? quiescent : undefined,
    loadError: (method, { health, message = "" }) =>
      method === "experimental/serverStatus"
        ? health === "ok" ? null : { message, isWarning: health === "warning" }
        : undefined,
  }),
  "kotlin-language-server": () => ({
    omitsDefinitions: true,
    parsesOnOpen: true,
    opensOneByOne: true,
    checksOnlyNewText: true,
  }),
  "jdtls": jdtls,
};

/** A server is recognised by its name anywhere in the command, also behind `npx` or as `clangd-18`. `files` are the project's. */
export function profileOf(project: ServedProject, files: string[] = []): ServerProfile {
  const names = project.command.map((word) => programName(word).replace(/-[\d.]+$/, ""));
  const known = names.find((name) => Object.hasOwn(PROFILES, name));
  const profile = known ? PROFILES[known](project, files) : { isUnknown: true, progressDueMs: 1500 };
  return {
    ...profile,
    name: known ?? names[0],
    initializationOptions: merged(profile.initializationOptions, project.language.initializationOptions),
    settings: merged(profile.settings, project.language.settings),
  };
}

function merged(
  ours: Record<string, unknown> = {},
  users: Record<string, unknown> = {},
): Record<string, unknown> {
  const isTable = (value: unknown): value is Record<string, unknown> => value?.constructor === Object;
  const entries = Object.entries(users).map(([key, value]) => {
    const own = ours[key];
    return [key, isTable(own) && isTable(value) ? merged(own, value) : value];
  });
  return { ...ours, ...Object.fromEntries(entries) };
}
