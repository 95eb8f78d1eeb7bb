// Finds the project that a file belongs to.
import { dirname, extname, join } from "node:path";
import { type Advice, advice, spellAdvice } from "#base/advice.ts";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { repositoryOf } from "../git/mod.ts";
import { frameworkOf, FRAMEWORKS, pluginAdvice } from "./components.ts";
import { type InstalledServer, installedServer, type Surroundings } from "./installed_server.ts";
import {
  isScriptLanguage,
  languageIdOf,
  type ServedLanguage,
  servedLanguageOf,
  servedLanguages,
} from "./languages.ts";
import { foldersUpFrom, packageFoldersBelow } from "./packages.ts";

/** What one running server serves. */
export interface ServedProject extends InstalledServer {
  /** With only the endings of the files that this server can open. */
  language: ServedLanguage;
  /** The folder that the server is given. */
  root: string;
  /** The repository or workspace around it, in which other files may mention its names. */
  top: string;
}

const holds = (names: string[]) => (folder: string): boolean =>
  names.some((name) => stat(join(folder, name)));

/** A folder and those above it, nearest first. The home folder and the root are nobody's project. */
function projectFoldersUpFrom(folder: string, { settings }: Surroundings): string[] {
  const home = realLocation(settings.home);
  return foldersUpFrom(folder).filter((each) =>
    each === folder || !(isWithin(home, each) || each === dirname(each))
  );
}

/** The outermost marker counts, because the packages of a monorepo use each other. */
function placeOf(folder: string, language: ServedLanguage, ctx: Surroundings): { root: string; top: string } {
  const above = projectFoldersUpFrom(folder, ctx);
  const marked = above.filter(holds(language.rootMarkers));
  const workspace = above.findLast((each) => ctx.settings.roots.includes(each));
  const repository = repositoryOf(folder)?.top;
  const bound = above.find((each) => each === repository) ?? workspace;
  const root = marked.findLast((each) => bound && isWithin(each, bound)) ??
    (bound === workspace ? marked[0] : undefined) ?? bound ?? folder;
  const top = bound && isWithin(root, bound) ? bound : root;
  return { root: language.findsProjects ? top : root, top };
}

/** The language without the component files that no plugin lets the server open. */
function asServed(language: ServedLanguage, { plugins = [] }: InstalledServer): ServedLanguage {
  if (language.name !== "typescript") return language;
  const read = plugins.map(({ framework }) => framework);
  const closed = FRAMEWORKS.filter((each) => each.separateChecker || !read.includes(each));
  const isOpened = ([extension]: string[]): boolean => !closed.some((each) => each.extension === extension);
  return {
    ...language,
    extensions: Object.fromEntries(Object.entries(language.extensions).filter(isOpened)),
    configuration: [
      ...language.configuration,
      ...closed.filter((each) => read.includes(each)).map(({ extension }) => `*${extension}`),
    ],
  };
}

/** Why a component file is beyond this project's server, and what helps. Undefined for any other file. */
export function componentObstacle(path: string, project: ServedProject): ToolError | undefined {
  const framework = frameworkOf(path);
  if (!framework || project.language.name !== "typescript" || languageIdOf(path, project.language)) return;
  const { extension, plugin, separateChecker } = framework;
  if (!project.plugins?.some((each) => each.framework === framework)) {
    const cause = `TypeScript's server reads ${extension} files only with ${plugin}.`;
    return new ToolError("unavailable", cause, `${pluginAdvice(framework, !!project.typescript)}.`);
  }
  const cause =
    `${plugin} finds the uses in ${extension} files that tsconfig.json includes, but cannot open one.`;
  return new ToolError(
    "unsupported",
    cause,
    `Name a symbol in a script file; ${separateChecker} finds errors.`,
  );
}

/** Finds files' projects, looking at each folder once. */
export class ProjectFinder {
  readonly languages: ServedLanguage[];
  readonly #found = new Map<string, ServedProject | ToolError>();
  readonly #distinct = new Map<string, ServedProject>();
  readonly #packageFolders = new Map<string, string[]>();

  /** `instead` says what does the job without a server. */
  constructor(private readonly ctx: Surroundings, private readonly instead?: Advice) {
    this.languages = servedLanguages(ctx.settings);
  }

  /** The same object for all files of one project, or the reason why a file has no server. */
  find(real: string): ServedProject | ToolError {
    const key = `${extname(real)} ${dirname(real)}`;
    if (!this.#found.has(key)) this.#found.set(key, this.#share(this.#locateFile(real)));
    return this.#found.get(key)!;
  }

  require(real: string): ServedProject {
    const found = this.find(real);
    if (found instanceof ToolError) throw found;
    return found;
  }

  /** The project around a folder, or the error that says how to get a server for it. */
  locate(folder: string, language: ServedLanguage): ServedProject | ToolError {
    const { root, top } = placeOf(folder, language, this.ctx);
    const above = projectFoldersUpFrom(folder, this.ctx).filter((each) => isWithin(each, top));
    const beside = language.name === "typescript" ? this.#packagesBelow(top) : [];
    const server = installedServer(language, { root, above, beside }, this.ctx);
    return server instanceof ToolError
      ? server
      : { root, top, language: asServed(language, server), ...server };
  }

  #packagesBelow(top: string): string[] {
    if (!this.#packageFolders.has(top)) {
      this.#packageFolders.set(top, packageFoldersBelow(top).filter(holds(["node_modules"])));
    }
    return this.#packageFolders.get(top)!;
  }

  #locateFile(real: string): ServedProject | ToolError {
    const language = this.#languageOf(real);
    if (!language) {
      const kind = extname(real) ? `${extname(real)} files` : "such a file";
      const next = "The language_servers setting adds one.";
      return new ToolError("unsupported", `No language server is known for ${kind}.`, next);
    }
    const found = this.locate(dirname(real), language);
    return found instanceof ToolError ? found : componentObstacle(real, found) ?? found;
  }

  /** A script is Deno's if deno.json is nearer than any tsconfig.json, unless the user chose TypeScript's server. */
  #languageOf(real: string): ServedLanguage | undefined {
    const language = servedLanguageOf(real, this.languages);
    const deno = this.languages.find(({ name }) => name === "deno")!;
    if (!language || !isScriptLanguage(language) || !languageIdOf(real, deno)) return language;
    const typescript = this.languages.find(({ name }) => name === "typescript")!;
    const hasTsconfig = holds(["tsconfig.json", "jsconfig.json"]);
    const nearest = projectFoldersUpFrom(dirname(real), this.ctx)
      .find((each) => hasTsconfig(each) || holds(deno.rootMarkers)(each));
    return nearest && !hasTsconfig(nearest) && typescript.install ? deno : typescript;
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
  const finder = new ProjectFinder(ctx);
  return finder.languages.map((language) => {
    const found = finder.locate(ctx.settings.workspace, language);
    return found instanceof ToolError
      ? { language: language.name, advice: spellAdvice(found.next, ctx.settings.entrance) }
      : { language: language.name, program: found.command[0] };
  });
}
