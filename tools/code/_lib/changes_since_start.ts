// The history's account of the work so far, as a language server needs it.
import { basename } from "node:path";
import { stat } from "#base/files/entries.ts";
import { below, isWithin } from "#base/files/location.ts";
import { globMatcher } from "../../../policy/globs.ts";
import { contentAtStart } from "../../_engines/history/mod.ts";
import {
  type ChangedSource,
  isDeclarationFile,
  isScriptLanguage,
  isTooLargeToOpen,
  languageIdOf,
  type LanguageServer,
  projectFiles,
  type ServedLanguage,
  servedLanguageOf,
  type ServedProject,
  sourceGlobs,
  SourceText,
} from "../../_engines/lsp/mod.ts";
import { filesHolding, LIBRARY_FOLDERS, wordPattern } from "../../_engines/search/mod.ts";
import type { Context } from "../../tool.ts";

/** A person at the CLI has often just used an editor, of which the history knows nothing. */
const RECENT_MS = 60 * 60 * 1000;

/** Gives a file's earlier bytes, or undefined if they are not known. It is absent if there was no file. */
type EarlierBytes = (() => Promise<Uint8Array | undefined>) | undefined;

export interface ProjectChanges {
  known: ChangedSource[];
  /** Changed files whose earlier text is not known. */
  unknown: ChangedSource[];
}

/** Whether a file is one of those from which a server learns what a project is. */
export function isProjectFile(path: string, { rootMarkers, configuration }: ServedLanguage): boolean {
  return [...rootMarkers, ...configuration].some((glob) => globMatcher(glob)(basename(path)));
}

/** Whether a source has its earlier bytes again, as after an undo. */
async function isAsBefore(path: string, read: EarlierBytes): Promise<boolean> {
  const info = stat(path);
  const before = info?.isFile ? await read?.() : undefined;
  return before !== undefined && before.length === info!.size &&
    Deno.readFileSync(path).every((byte, at) => byte === before[at]);
}

/** More would not fit on a Windows command line. */
const JSON_FILES_PER_SEARCH = 100;

/** The scripts that seem to import one of these JSON files, and which of the files they name. */
async function importsOfJson(
  paths: string[],
  languages: ServedLanguage[],
  ctx: Context,
): Promise<{ importers: string[]; imported: string[] }> {
  const importOf = (files: string[]): string =>
    `\\b(from|import|require)[ (]*["'][^"']*/(${
      files.map((path) => wordPattern(basename(path))).join("|")
    })["']`;
  const holders = new Set<string>();
  for (let start = 0; start < paths.length; start += JSON_FILES_PER_SEARCH) {
    const pattern = importOf(paths.slice(start, start + JSON_FILES_PER_SEARCH));
    for (const path of await filesHolding(pattern, { path: ctx.settings.workspace }, ctx)) holders.add(path);
  }
  const importers = [...holders].filter((path) =>
    languages.some((language) => isScriptLanguage(language) && languageIdOf(path, language)) &&
    !isTooLargeToOpen(path)
  );
  const texts = importers.map((path) => Deno.readTextFileSync(path));
  return {
    importers,
    imported: paths.filter((path) => texts.some((text) => text.includes(`/${basename(path)}`))),
  };
}

export class ChangesSinceStart {
  readonly #byProject = new Map<ServedProject, ProjectChanges>();

  private constructor(
    private readonly files: Map<string, EarlierBytes>,
    private readonly importedJson: string[],
    private readonly ctx: Context,
  ) {}

  /** Also finds the sources that have changed without a record, by their times. */
  static async read(languages: ServedLanguage[], ctx: Context): Promise<ChangesSinceStart> {
    const { workspace, entrance } = ctx.settings;
    const files = new Map<string, EarlierBytes>();
    const recorded = await contentAtStart(ctx);
    for (const { path, from, read } of recorded) files.set(path, from ? undefined : read);
    for (const { from, read } of recorded) if (from) files.set(from, read);
    const since = entrance === "cli" && files.size === 0 ? Date.now() - RECENT_MS : performance.timeOrigin;
    for (const path of await projectFiles(workspace, { names: sourceGlobs(languages) }, ctx)) {
      if (!files.has(path) && Number(stat(path)?.mtime) > since) {
        files.set(path, () => Promise.resolve(undefined));
      }
    }
    for (const [path, read] of files) {
      const matters = servedLanguageOf(path, languages) || path.endsWith(".json");
      if (matters && await isAsBefore(path, read)) files.delete(path);
    }
    // An imported JSON file has a type, so its importers are checked as if they had been edited.
    const json = [...files.keys()].filter((path) => path.endsWith(".json"));
    const { importers, imported } = await importsOfJson(json, languages, ctx);
    for (const path of importers) if (!files.has(path)) files.set(path, () => Deno.readFile(path));
    const isLibrary = (path: string): boolean =>
      !!below(path, workspace)?.split("/").some((part) => LIBRARY_FOLDERS.includes(part));
    return new ChangesSinceStart(
      new Map([...files].filter(([path]) => !isLibrary(path) && !ctx.paths.isDenied(path))),
      imported,
      ctx,
    );
  }

  /** Deleted files too. */
  get paths(): string[] {
    return [...this.files.keys()];
  }

  /** The changed files that the project's server can open. */
  async sourcesOf(project: ServedProject): Promise<ProjectChanges> {
    if (this.#byProject.has(project)) return this.#byProject.get(project)!;
    const changes: ProjectChanges = { known: [], unknown: [] };
    for (const [path, read] of this.files) {
      if (!isWithin(path, project.root) || !languageIdOf(path, project.language) || isTooLargeToOpen(path)) {
        continue;
      }
      const bytes = await read?.();
      if (read && !bytes) changes.unknown.push({ path });
      else changes.known.push({ path, before: bytes && await SourceText.decode(path, bytes, this.ctx) });
    }
    this.#byProject.set(project, changes);
    return changes;
  }

  /**
   * The changed files that a server reads only from disk, so that it cannot be shown their earlier text: project
   * files, imported JSON, and for tsserver a declaration file that is gone.
   */
  readFromDiskBy({ project: { root, language }, profile }: LanguageServer): string[] {
    return this.paths.filter((path) =>
      isWithin(path, root) &&
      (isProjectFile(path, language) || (isScriptLanguage(language) && this.importedJson.includes(path)) ||
        (profile.hasTsserver && isDeclarationFile(path) && !stat(path)))
    );
  }
}
