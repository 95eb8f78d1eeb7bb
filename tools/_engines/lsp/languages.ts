// Which files belong to which language server, from the built-in table and the `language_servers` setting.
import { extname } from "node:path";
import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { splitWords } from "../../../policy/commands/words.ts";
import type { Settings } from "../../../policy/settings.ts";
import { FRAMEWORKS } from "./components.ts";

/** The files that one server handles, and how to start it. */
export interface ServedLanguage {
  name: string;
  /** The protocol's language id for each file extension. */
  extensions: Record<string, string>;
  /** Files that mark the top of a project. */
  rootMarkers: string[];
  /** Globs for further files that a server reads only when it starts. */
  configuration: string[];
  /** Its server finds each file's project file by itself, so one server is given the whole repository. */
  findsProjects?: boolean;
  /** The first of these that is installed is used. */
  commands: string[][];
  /** The command that installs a server. The user's own entries have none. */
  install?: string;
  initializationOptions?: Record<string, unknown>;
  settings?: Record<string, unknown>;
  idleSeconds?: number;
}

const withId = (id: string, ...extensions: string[]): Record<string, string> =>
  Object.fromEntries(extensions.map((extension) => [extension, id]));

export const NATIVE_TYPESCRIPT = ["tsc", "--lsp", "--stdio"];
export const TSSERVER_WRAPPER = "typescript-language-server";

const SCRIPTS = {
  ...withId("typescript", ".ts", ".mts", ".cts"),
  ...withId("javascript", ".js", ".mjs", ".cjs"),
  ".tsx": "typescriptreact",
  ".jsx": "javascriptreact",
};
const JVM_BUILD_FILES = [
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
  "settings.gradle",
  "settings.gradle.kts",
];

const BUILT_IN: ServedLanguage[] = [{
  name: "typescript",
  extensions: {
    ...SCRIPTS,
    ...Object.fromEntries(FRAMEWORKS.map(({ extension, name }) => [extension, name])),
  },
  rootMarkers: ["tsconfig.json", "jsconfig.json", "package.json"],
  configuration: ["tsconfig.*.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"],
  findsProjects: true,
  commands: [NATIVE_TYPESCRIPT, [TSSERVER_WRAPPER, "--stdio"], ["tsgo", "--lsp", "--stdio"]],
  install: "npm install --save-dev typescript",
}, {
  name: "deno",
  extensions: SCRIPTS,
  rootMarkers: ["deno.json", "deno.jsonc"],
  configuration: ["import_map.json", "package.json"],
  commands: [["deno", "lsp"]],
  install: "npm install --global deno",
}, {
  name: "python",
  extensions: withId("python", ".py", ".pyi"),
  rootMarkers: ["pyrightconfig.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"],
  configuration: ["uv.lock", "poetry.lock"],
  commands: [["pyright-langserver", "--stdio"], ["basedpyright-langserver", "--stdio"]],
  install: "npm install --global pyright",
}, {
  name: "c",
  extensions: { ".c": "c", ...withId("cpp", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx") },
  rootMarkers: ["compile_commands.json", "compile_flags.txt", ".clangd", "CMakeLists.txt", "Makefile"],
  configuration: [],
  // By default it stops at 1,000 references, and does not say so.
  commands: [["clangd", "--background-index", "--limit-references=0", "--log=error"]],
  install: IS_WINDOWS ? "winget install LLVM.clangd" : "apt install clangd (or brew install llvm)",
}, {
  name: "go",
  extensions: { ".go": "go" },
  rootMarkers: ["go.work", "go.mod"],
  configuration: ["go.sum"],
  commands: [["gopls"]],
  install: "go install golang.org/x/tools/gopls@latest",
}, {
  name: "rust",
  extensions: { ".rs": "rust" },
  rootMarkers: ["Cargo.toml", "rust-project.json"],
  configuration: [],
  commands: [["rust-analyzer"]],
  install: "rustup component add rust-analyzer",
}, {
  name: "java",
  extensions: { ".java": "java" },
  rootMarkers: JVM_BUILD_FILES,
  configuration: [],
  commands: [["jdtls"]],
  install: "conda install -c conda-forge jdtls (or brew install jdtls)",
}, {
  name: "kotlin",
  extensions: { ".kt": "kotlin" },
  rootMarkers: JVM_BUILD_FILES,
  configuration: [],
  commands: [["kotlin-language-server"]],
  install: "conda install -c conda-forge kotlin-language-server (or brew install kotlin-language-server)",
}];

const entryShape = z.strictObject({
  command: z.preprocess(
    (given) => typeof given === "string" ? splitWords(given, IS_WINDOWS ? "windows" : "posix") ?? [] : given,
    z.array(z.string().min(1)).min(1),
  ).optional(),
  extensions: z.array(z.string().regex(/^\.[\w+-]+$/)).min(1).optional(),
  root_markers: z.array(z.string().regex(/^[\w.+-]+$/)).optional(),
  initialization_options: z.record(z.string(), z.unknown()).optional(),
  settings: z.record(z.string(), z.unknown()).optional(),
  idle_sec: z.number().positive().max(86_400).optional(),
});

function configured(name: string, given: unknown, { configFile }: Settings): ServedLanguage {
  const reject = (problem: string): never => {
    const form = '{NAME: {"command": ["server", "--stdio"], "extensions": [".ext"]}}';
    const next = `Correct it in ${configFile}. Its form is ${form}.`;
    throw new ToolError("invalid_settings", `The setting language_servers.${name}${problem}.`, next);
  };
  const isCommand = typeof given === "string" || Array.isArray(given);
  const { data: entry, error } = entryShape.safeParse(isCommand ? { command: given } : given);
  if (!entry) {
    const [{ path, message }] = error.issues;
    return reject(`${path.map((part) => `.${String(part)}`).join("")} is not valid: ${message}`);
  }
  const base = BUILT_IN.find((language) => language.name === name);
  if (!base && !(entry.command && entry.extensions)) {
    reject(
      ` needs a command and extensions, as it is none of ${BUILT_IN.map(({ name }) => name).join(", ")}`,
    );
  }
  const ids = entry.extensions?.map((each) => [each.toLowerCase(), base?.extensions[each] ?? name]);
  return {
    name,
    extensions: ids ? Object.fromEntries(ids) : base!.extensions,
    rootMarkers: entry.root_markers ?? base?.rootMarkers ?? [],
    configuration: base?.configuration ?? [],
    findsProjects: base?.findsProjects,
    commands: entry.command ? [entry.command] : base!.commands,
    install: entry.command ? undefined : base!.install,
    initializationOptions: entry.initialization_options,
    settings: entry.settings,
    idleSeconds: entry.idle_sec,
  };
}

/** Every language, the user's first, so that they win an extension. */
export function servedLanguages(settings: Settings): ServedLanguage[] {
  const own = settings.languageServers;
  return [
    ...Object.entries(own).map(([name, given]) => configured(name, given, settings)),
    ...BUILT_IN.filter(({ name }) => !Object.hasOwn(own, name)),
  ];
}

/** The protocol's id for a file's language, or undefined if the file is not of this one. */
export function languageIdOf(path: string, { extensions }: ServedLanguage): string | undefined {
  return extensions[extname(path).toLowerCase()];
}

export function servedLanguageOf(path: string, languages: ServedLanguage[]): ServedLanguage | undefined {
  return languages.find((language) => languageIdOf(path, language));
}

/** Whether it is JavaScript or TypeScript, whichever server it has. */
export function isScriptLanguage({ name }: ServedLanguage): boolean {
  return name === "typescript" || name === "deno";
}

/** Globs for the files of these languages. */
export function sourceGlobs(languages: ServedLanguage[]): string[] {
  return languages.flatMap(({ extensions }) => Object.keys(extensions).map((extension) => `*${extension}`));
}
