// Chooses among the servers that are installed for a language.
import { dirname, join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { absolutePath } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Context } from "../../tool.ts";
import { findProgram, pathFolders } from "../process/mod.ts";
import { type InstalledPlugin, installedPlugins } from "./components.ts";
import { NATIVE_TYPESCRIPT, type ServedLanguage, TSSERVER_WRAPPER } from "./languages.ts";
import { foldersAround, typescriptIn } from "./packages.ts";

export type Surroundings = Pick<Context, "settings" | "env">;

export interface InstalledServer {
  command: string[];
  /** The folder of the `typescript` package whose tsserver it runs. */
  typescript?: string;
  plugins?: InstalledPlugin[];
  virtualEnvironment?: string;
}

/** Where to look. */
export interface SearchedFolders {
  root: string;
  /** The file's folder and those above it in the repository, nearest first. */
  above: string[];
  /** A monorepo's other packages, one of which may hold the Vue app that uses the file. */
  beside: string[];
}

export const VENV_PROGRAMS = IS_WINDOWS ? "Scripts" : "bin";

/** rustup puts a `rust-analyzer` on PATH even when no toolchain has that component. */
function isEmptyRustupProxy(program: string, { env, settings }: Surroundings): boolean {
  const suffix = IS_WINDOWS ? ".exe" : "";
  if (!program.endsWith(`rust-analyzer${suffix}`)) return false;
  if (stat(program)?.size !== stat(join(dirname(program), `rustup${suffix}`))?.size) return false;
  const toolchains = join(env.RUSTUP_HOME ?? join(settings.home, ".rustup"), "toolchains");
  return !stat(toolchains) ||
    ![...Deno.readDirSync(toolchains)].some(({ name }) =>
      stat(join(toolchains, name, "bin", `rust-analyzer${suffix}`))
    );
}

/** The server to start, or the error that says how to get one. */
export function installedServer(
  language: ServedLanguage,
  { root, above, beside }: SearchedFolders,
  ctx: Surroundings,
): InstalledServer | ToolError {
  const { env, settings } = ctx;
  const virtualEnvironment = [
    ...above.flatMap((each) => [join(each, ".venv"), join(each, "venv")]),
    env.VIRTUAL_ENV,
  ]
    .find((each) => each && stat(join(each, VENV_PROGRAMS)));
  const folders = [
    ...above.map((each) => join(each, "node_modules/.bin")),
    ...virtualEnvironment ? [join(virtualEnvironment, VENV_PROGRAMS)] : [],
    ...pathFolders(env),
    ...beside.map((each) => join(each, "node_modules/.bin")).filter((each) => stat(each)),
  ];
  const own = language.name === "typescript" ? typescriptIn(above) : undefined;
  const oldTypescript = own?.isNative === false ? own.folder : undefined;
  const found = language.commands.flatMap((command): InstalledServer | [] => {
    const [name, ...args] = command;
    const sought = name.startsWith("~") ? absolutePath(name, root, settings.home) : name;
    const program = folders.values().map((folder) =>
      findProgram(sought, env, { cwd: root, folders: [folder] })
    )
      .find((each) => each && !isEmptyRustupProxy(each, ctx));
    if (!program) return [];
    const server = { command: [program, ...args], typescript: oldTypescript };
    if (language.name === "python") return { ...server, virtualEnvironment };
    if (command === NATIVE_TYPESCRIPT) {
      return !oldTypescript && typescriptIn(foldersAround(program))?.isNative ? server : [];
    }
    if (!command.some((word) => word.includes(TSSERVER_WRAPPER))) return server;
    const around = foldersAround(program);
    const itsOwn = typescriptIn(around);
    const typescript = oldTypescript ?? (itsOwn?.isNative ? undefined : itsOwn?.folder);
    return {
      ...server,
      typescript,
      plugins: typescript ? installedPlugins([...above, ...beside], around) : [],
    };
  });
  return found.find(({ plugins }) => plugins?.length) ?? found[0] ?? noServer(language, !!oldTypescript, ctx);
}

function noServer(
  language: ServedLanguage,
  hasOldTypescript: boolean,
  { settings }: Surroundings,
): ToolError {
  const install = hasOldTypescript ? `npm install --save-dev ${TSSERVER_WRAPPER}` : language.install;
  return language.install
    ? new ToolError(
      "unavailable",
      `No ${language.name} language server was found.`,
      `Install one: ${install}.`,
    )
    : new ToolError(
      "unavailable",
      `The ${language.name} language server "${language.commands[0][0]}" was not found.`,
      `Install it, or correct language_servers in ${settings.configFile}.`,
    );
}
