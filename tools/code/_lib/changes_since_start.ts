// The history's account of the work so far, as a language server needs it.
import { basename } from "node:path";
import { stat } from "#base/files/entries.ts";
import { below, isWithin } from "#base/files/location.ts";
import { globMatcher } from "../../../policy/globs.ts";
import { contentAtStart } from "../../_engines/history/mod.ts";
import {
  type ChangedSource,
  isTooLargeToOpen,
  languageIdOf,
  projectFiles,
  type ServedLanguage,
  servedLanguageOf,
  type ServedProject,
  sourceGlobs,
  SourceText,
} from "../../_engines/lsp/mod.ts";
import { LIBRARY_FOLDERS } from "../../_engines/search/mod.ts";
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

export class ChangesSinceStart {
  readonly #byProject = new Map<ServedProject, ProjectChanges>();

  private constructor(private readonly files: Map<string, EarlierBytes>, private readonly ctx: Context) {}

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
      if (servedLanguageOf(path, languages) && await isAsBefore(path, read)) files.delete(path);
    }
    const isLibrary = (path: string): boolean =>
      !!below(path, workspace)?.split("/").some((part) => LIBRARY_FOLDERS.includes(part));
    return new ChangesSinceStart(
      new Map([...files].filter(([path]) => !isLibrary(path) && !ctx.paths.isDenied(path))),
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

  /** The changed project files. A server reads these only from disk, so it cannot be shown their earlier text. */
  settingsOf({ root, language }: ServedProject): string[] {
    return this.paths.filter((path) => isWithin(path, root) && isProjectFile(path, language));
  }
}
