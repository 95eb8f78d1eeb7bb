// How the servers differ. Above all, an early request gets a partial answer that looks complete,
// and each server has its own way to say that it is ready.
import { join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { programName } from "../../../policy/commands/words.ts";
import { type ServedProject, VENV_PROGRAMS } from "./project.ts";

/** The parts of servers' own notifications that tell their state. */
export interface StatusNotice {
  message?: string;
  type?: string | number;
  quiescent?: boolean;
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
  /** Its progress is that of checking the open files, which no answer depends on, and it may never end. */
  hasEndlessProgress?: boolean;
  /** How long after its start it may take to announce that it is indexing. */
  progressDueMs?: number;
  /** It knows an opened file only once it has published its diagnostics, and those need no index. */
  parsesOnOpen?: boolean;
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
  readiness: (method, { message = "" }) =>
    (method === "window/logMessage" && /^(Found \d+ source file|No source files found)/.test(message)) ||
    undefined,
});

// Left to itself, TypeScript downloads type packages.
const NO_DOWNLOADS = { disableAutomaticTypeAcquisition: true };
const nativeTypescript = (): Partial<ServerProfile> => ({
  aliasesImports: true,
  settings: {
    typescript: NO_DOWNLOADS,
    "js/ts": { ...NO_DOWNLOADS, tsserver: { automaticTypeAcquisition: { enabled: false } } },
  },
});

const PROFILES: Record<string, (project: ServedProject) => Partial<ServerProfile>> = {
  "tsc": nativeTypescript,
  "tsgo": nativeTypescript,
  "typescript-language-server": ({ typescript }) => ({
    initializationOptions: {
      disableAutomaticTypingAcquisition: true,
      // Its syntax server answers from one file alone while the project loads.
      tsserver: { useSyntaxServer: "never", path: typescript && join(typescript, "lib", "tsserver.js") },
    },
    hasTsserver: true,
    aliasesImports: true,
  }),
  "pyright-langserver": pyright,
  "basedpyright-langserver": pyright,
  "clangd": ({ root }) => ({
    parsesOnOpen: true,
    maxOpened: 40,
    progressDueMs: [".", "build"].some((each) => stat(join(root, each, "compile_commands.json")))
      ? 15_000
      : 0,
  }),
  "gopls": () => ({ initializationOptions: { pullDiagnostics: true } }),
  "rust-analyzer": () => ({
    // It would run `cargo check`, whose findings cannot be asked for.
    initializationOptions: { checkOnSave: false },
    settings: { "rust-analyzer": { checkOnSave: false } },
    diagnosticsCaveat: "rust-analyzer finds only some of the compiler's errors. Run cargo check for all.",
    splitsRenames: true,
    // Cargo makes a target of each of these.
    slowToNotice: /(^|\/)((tests|examples|benches|src\/bin)\/|(main|lib|build)\.rs$)/,
    readiness: (method, { quiescent }) => method === "experimental/serverStatus" ? quiescent : undefined,
  }),
  "jdtls": () => ({
    initializationOptions: {
      settings: { java: { import: { generatesMetadataFilesAtProjectRoot: false } } },
      // Without this it gives no definition for a library's method, which then looks like a missed use.
      extendedClientCapabilities: { classFileContentsSupport: true },
    },
    readiness: (method, { type }) => (method === "language/status" && type === "ServiceReady") || undefined,
  }),
};

/** A server is recognised by its name anywhere in the command, also behind `npx` or as `clangd-18`. */
export function profileOf(project: ServedProject): ServerProfile {
  const names = project.command.map((word) => programName(word).replace(/-[\d.]+$/, ""));
  const known = names.find((name) => Object.hasOwn(PROFILES, name));
  const profile = known ? PROFILES[known](project) : { isUnknown: true, progressDueMs: 1500 };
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
