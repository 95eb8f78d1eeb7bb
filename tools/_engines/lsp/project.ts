// Finds the project that a file belongs to, and the server that is installed for it.
import { advice, spellAdvice } from "#base/advice.ts";
import { dirname, extname, join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { absolutePath } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Context } from "../../tool.ts";
import { findProgram, pathFolders } from "../process/find_program.ts";
import { NATIVE_TYPESCRIPT, type ServedLanguage, servedLanguageOf, servedLanguages } from "./languages.ts";

type Surroundings = Pick<Context, "settings" | "env">;

/** What one running server serves. */
export interface ServedProject {
  language: ServedLanguage;
  /** The folder that the server is given. */
  root: string;
  /** The repository or workspace around it, in which other files may mention its names. */
  top: string;
  command: string[];
  /** The folder of the `typescript` package that the project has installed. */
  typescript?: string;
  virtualEnvironment?: string;
}

export const VENV_PROGRAMS = IS_WINDOWS ? "Scripts" : "bin";
const FIRST_NATIVE_TYPESCRIPT = 7;

/** A folder and those above it, nearest first. The home folder and the root are nobody's project. */
function foldersUpFrom(folder: string, home: string): string[] {
  const parent = dirname(folder);
  return [folder, ...isWithin(home, parent) || parent === dirname(parent) ? [] : foldersUpFrom(parent, home)];
}

/** The outermost marker counts, because the packages of a monorepo use each other. */
function placeOf(
  folder: string,
  markers: string[],
  { settings }: Surroundings,
): { root: string; top: string } {
  const above = foldersUpFrom(folder, realLocation(settings.home));
  const holds = (names: string[]) => (each: string) => names.some((name) => stat(join(each, name)));
  const marked = above.filter(holds(markers));
  const workspace = above.findLast((each) => settings.roots.includes(each));
  const bound = above.find(holds([".git"])) ?? workspace;
  const root = marked.findLast((each) => bound && isWithin(each, bound)) ??
    (bound === workspace ? marked[0] : undefined) ?? bound ?? folder;
  return { root, top: bound && isWithin(root, bound) ? bound : root };
}

function majorVersion(packageFolder: string): number | undefined {
  try {
    return parseInt(JSON.parse(Deno.readTextFileSync(join(packageFolder, "package.json"))).version);
  } catch {
    return undefined;
  }
}

/** Whether a `tsc` is one that has the server built in. npm links to it, or on Windows puts a script beside it. */
function isNativeCompiler(program: string): boolean {
  const beside = ["../typescript", "node_modules/typescript"].map((each) => join(dirname(program), each));
  const version = [join(realLocation(program), "../.."), ...beside].map(majorVersion).find(Boolean);
  return (version ?? 0) >= FIRST_NATIVE_TYPESCRIPT;
}

/** The project around a folder, or the error that says how to get a server for it. */
function locate(folder: string, language: ServedLanguage, ctx: Surroundings): ServedProject | ToolError {
  const { env, settings } = ctx;
  const place = placeOf(folder, language.rootMarkers, ctx);
  const inside = foldersUpFrom(folder, realLocation(settings.home)).filter((each) =>
    isWithin(each, place.top)
  );
  const under = (...names: string[]) => inside.flatMap((each) => names.map((name) => join(each, name)));
  const virtualEnvironment = [...under(".venv", "venv"), env.VIRTUAL_ENV]
    .find((each) => each && stat(join(each, VENV_PROGRAMS)));
  const typescript = language.name === "typescript"
    ? under("node_modules/typescript").find(majorVersion)
    : undefined;
  const isOldTypescript = !!typescript && majorVersion(typescript)! < FIRST_NATIVE_TYPESCRIPT;
  const folders = [
    ...under("node_modules/.bin"),
    ...virtualEnvironment ? [join(virtualEnvironment, VENV_PROGRAMS)] : [],
    ...pathFolders(env),
  ];
  for (const command of language.commands) {
    const [name, ...args] = command;
    const sought = name.startsWith("~") ? absolutePath(name, place.root, settings.home) : name;
    const program = findProgram(sought, env, { cwd: place.root, folders });
    if (!program || (command === NATIVE_TYPESCRIPT && (isOldTypescript || !isNativeCompiler(program)))) {
      continue;
    }
    return {
      ...place,
      language,
      command: [program, ...args],
      typescript: isOldTypescript ? typescript : undefined,
      virtualEnvironment: language.name === "python" ? virtualEnvironment : undefined,
    };
  }
  const install = isOldTypescript ? "npm install --save-dev typescript-language-server" : language.install;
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

/** Finds files' projects, looking at each folder once. */
export class ProjectFinder {
  readonly languages: ServedLanguage[];
  readonly #found = new Map<string, ServedProject | ToolError>();
  readonly #distinct = new Map<string, ServedProject>();

  /** `instead` names the tool that does the job without a server. */
  constructor(private readonly ctx: Context, private readonly instead: string) {
    this.languages = servedLanguages(ctx.settings);
  }

  /** The same object for all files of one project, or the reason why a file has no server. */
  find(real: string): ServedProject | ToolError {
    const language = servedLanguageOf(real, this.languages);
    if (!language) {
      const cause = `No language server is known for ${
        extname(real) ? `${extname(real)} files` : "such a file"
      }.`;
      return new ToolError("unsupported", cause, `The language_servers setting adds one. ${this.instead}`);
    }
    const key = `${language.name} ${dirname(real)}`;
    if (!this.#found.has(key)) this.#found.set(key, this.#share(locate(dirname(real), language, this.ctx)));
    return this.#found.get(key)!;
  }

  require(real: string): ServedProject {
    const found = this.find(real);
    if (found instanceof ToolError) throw found;
    return found;
  }

  #share(found: ServedProject | ToolError): ServedProject | ToolError {
    if (found instanceof ToolError) {
      return new ToolError(found.code, found.message, advice`${found.next} ${this.instead}`);
    }
    const key = JSON.stringify(found);
    if (!this.#distinct.has(key)) this.#distinct.set(key, found);
    return this.#distinct.get(key)!;
  }
}

/** For each language, the server that the workspace's top folder would get. None is started. */
export function installedServers(
  ctx: Surroundings,
): { language: string; program?: string; advice?: string }[] {
  return servedLanguages(ctx.settings).map((language) => {
    const found = locate(ctx.settings.workspace, language, ctx);
    return found instanceof ToolError
      ? { language: language.name, advice: spellAdvice(found.next, ctx.settings.entrance) }
      : { language: language.name, program: found.command[0] };
  });
}
