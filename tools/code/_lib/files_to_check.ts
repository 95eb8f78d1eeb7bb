// Chooses the files that code_diagnostics checks, and sorts them by their server.
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { FileStamps, projectFiles } from "../../_engines/lsp/file_stamps.ts";
import { sourceGlobs } from "../../_engines/lsp/languages.ts";
import type { ProjectFinder, ServedProject } from "../../_engines/lsp/project.ts";
import { SourceText } from "../../_engines/lsp/source_text.ts";
import type { Context } from "../../tool.ts";

export const MAX_NAMED_FILES = 5000;
export const MAX_CHANGED_FILES = 200;

export interface FilesToCheck {
  byProject: Map<ServedProject, string[]>;
  /** Call this once they have been checked, with those that have problems. */
  remember(faulty: string[]): void;
}

/** For each workspace, what the last call without paths saw. */
const lastChecks = new Map<string, { stamps: FileStamps; faulty: Set<string> }>();

/** Files that the caller did not name one by one may lack a server, as long as some have one. */
function served(paths: string[], finder: ProjectFinder, ctx: Context, mayAllLack: boolean): string[] {
  const lacking = paths.filter((path) => finder.find(path) instanceof ToolError);
  if (lacking.length > 0 && lacking.length === paths.length && !mayAllLack) throw finder.find(lacking[0]);
  for (const group of Map.groupBy(lacking, (path) => (finder.find(path) as ToolError).message).values()) {
    const { message, next } = finder.find(group[0]) as ToolError;
    ctx.warn(`${counted(group.length, "file")} went unchecked. ${message} ${ctx.view.advice(next)}`);
  }
  return paths.filter((path) => !(finder.find(path) instanceof ToolError));
}

function sourcesIn(folder: string, { languages }: ProjectFinder, ctx: Context): Promise<string[]> {
  return projectFiles(folder, { names: sourceGlobs(languages) }, ctx);
}

function requireSome(sources: string[], folder: string, { view }: Context): string[] {
  if (sources.length > 0) return sources;
  const cause = `${view.path(folder)} holds no file of a language that has a server.`;
  throw new ToolError("not_found", cause, "The language_servers setting adds languages.");
}

export async function namedFiles(
  paths: string[],
  finder: ProjectFinder,
  ctx: Context,
): Promise<FilesToCheck> {
  const files = new Set<string>();
  for (const path of paths.map((each) => ctx.paths.check(each, "read"))) {
    if (stat(path)?.isDirectory) {
      const sources = requireSome(await sourcesIn(path, finder, ctx), path, ctx);
      for (const file of served(sources, finder, ctx, false)) files.add(file);
    } else files.add((await SourceText.read(path, ctx)).path);
  }
  if (files.size > MAX_NAMED_FILES) {
    const cause = `These are ${files.size} files, and one call checks at most ${MAX_NAMED_FILES}.`;
    throw new ToolError("too_large", cause, "Name smaller folders, or run the project's compiler.");
  }
  return {
    byProject: Map.groupBy(files, (file) => finder.require(file)),
    remember: (faulty) => faulty.forEach((path) => lastChecks.get(ctx.settings.workspace)?.faulty.add(path)),
  };
}

/** Files that had problems stay in, or a second call would report a broken project as clean. */
export async function changedFiles(finder: ProjectFinder, ctx: Context): Promise<FilesToCheck> {
  const { workspace } = ctx.settings;
  const last = lastChecks.get(workspace);
  const sources = requireSome(await sourcesIn(workspace, finder, ctx), workspace, ctx);
  const stamps = await FileStamps.take(sources, last?.stamps, ctx.signal);
  const { created, modified } = last ? stamps.changesSince(last.stamps) : { created: sources, modified: [] };
  const faulty = sources.filter((path) => last?.faulty.has(path));
  const changed = served(stamps.latestFirst([...created, ...modified]), finder, ctx, faulty.length > 0);
  if (changed.length > MAX_CHANGED_FILES) {
    ctx.warn(
      `Only the ${MAX_CHANGED_FILES} most lately changed of ${changed.length} files were checked. ` +
        "Name their folder to check them all.",
    );
  }
  const files = new Set([...faulty, ...changed.slice(0, MAX_CHANGED_FILES)]);
  return {
    byProject: Map.groupBy(files, (file) => finder.require(file)),
    remember: (paths) => void lastChecks.set(workspace, { stamps, faulty: new Set(paths) }),
  };
}
