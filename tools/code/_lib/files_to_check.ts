// Chooses the files that code_diagnostics checks, and sorts them by their server.
import { dirname } from "node:path";
import { stat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { below } from "#base/files/location.ts";
import { counted } from "#base/text/strings.ts";
import {
  canOpen,
  dependentsOf,
  isTooLargeToOpen,
  MAX_DEPENDENTS,
  projectFiles,
  type ProjectFinder,
  servedLanguageOf,
  type ServedProject,
  sourceGlobs,
  SourceText,
} from "../../_engines/lsp/mod.ts";
import { listPaths } from "../../_engines/text/mod.ts";
import type { Context } from "../../tool.ts";
import { type ChangesSinceStart, isProjectFile } from "./changes_since_start.ts";

export const MAX_CHECKED_FILES = 5000;

/** Common languages without a built-in server. A change in one is named as unchecked. */
const OTHER_SOURCE = /\.(cs|rb|php|swift|scala|dart|lua|m|mm|ex|zig)$/i;

export type FilesByProject = Map<ServedProject, string[]>;

function warnUnchecked(paths: string[], reason: string, { warn, view }: Context): void {
  if (paths.length === 0) return;
  warn(
    `${counted(paths.length, "file")} went unchecked (${listPaths(paths, paths.length, view)}). ${reason}`,
  );
}

/** Files that the caller did not name one by one may lack a server, as long as some have one. */
function served(paths: string[], finder: ProjectFinder, ctx: Context): string[] {
  const lacking = paths.filter((path) => finder.find(path) instanceof ToolError);
  if (lacking.length > 0 && lacking.length === paths.length) throw finder.find(lacking[0]);
  for (const group of Map.groupBy(lacking, (path) => (finder.find(path) as ToolError).message).values()) {
    const { message, next } = finder.find(group[0]) as ToolError;
    warnUnchecked(group, `${message} ${ctx.view.advice(next)}`, ctx);
  }
  const tooLarge = paths.filter(isTooLargeToOpen);
  warnUnchecked(tooLarge, "No language server is sent a file so large.", ctx);
  return paths.filter((path) => !(finder.find(path) instanceof ToolError) && !tooLarge.includes(path));
}

function byProject(files: Set<string>, finder: ProjectFinder): FilesByProject {
  if (files.size <= MAX_CHECKED_FILES) return Map.groupBy(files, (file) => finder.require(file));
  const cause = `These are ${files.size} files, and one call checks at most ${MAX_CHECKED_FILES}.`;
  throw new ToolError("too_large", cause, "Name smaller folders, or run the project's compiler.");
}

export async function namedFiles(
  paths: string[],
  finder: ProjectFinder,
  ctx: Context,
): Promise<FilesByProject> {
  const files = new Set<string>();
  for (const path of paths.map((each) => ctx.paths.check(each, "read"))) {
    if (!stat(path)?.isDirectory) {
      files.add((await SourceText.read(path, ctx)).path);
      continue;
    }
    const sources = await projectFiles(path, { names: sourceGlobs(finder.languages) }, ctx);
    if (sources.length === 0) {
      const cause = `${ctx.view.path(path)} holds no file of a language that has a server.`;
      throw new ToolError("not_found", cause, "The language_servers setting adds languages.");
    }
    for (const file of served(sources, finder, ctx)) files.add(file);
  }
  return byProject(files, finder);
}

/** For each changed project file, one source that it governs. Checking that shows whether the project still loads. */
async function governedSources(
  changed: string[],
  { languages }: ProjectFinder,
  ctx: Context,
): Promise<string[]> {
  const sources: string[] = [];
  for (const path of changed.filter((each) => stat(each))) {
    const governed = languages.filter((language) => isProjectFile(path, language));
    if (governed.length === 0) continue;
    const files = await projectFiles(dirname(path), { names: sourceGlobs(governed) }, ctx);
    // A file in src is likelier to belong to the project than a script at the top.
    const likeliest = files.find((file) => below(file, dirname(path))!.startsWith("src/")) ?? files[0];
    if (likeliest) sources.push(likeliest);
  }
  return sources;
}

/** Says why the server of a changed file cannot check these dependents. */
function warnOfUnserved(paths: string[], finder: ProjectFinder, ctx: Context): void {
  const reasonFor = (path: string): string => {
    const found = finder.find(path);
    return found instanceof ToolError
      ? `${found.message} ${ctx.view.advice(found.next)}`
      : `They belong to another project; name them, with ${ctx.view.args({ all: true })}.`;
  };
  for (const [reason, group] of Map.groupBy(paths, reasonFor)) {
    warnUnchecked(group, `They may depend on the changes. ${reason}`, ctx);
  }
}

/** The changed sources, and those that depend on them. */
export async function affectedFiles(
  changes: ChangesSinceStart,
  finder: ProjectFinder,
  ctx: Context,
): Promise<FilesByProject> {
  const isSource = (path: string): boolean =>
    !!servedLanguageOf(path, finder.languages) || OTHER_SOURCE.test(path);
  const taken = new Set([
    ...changes.paths.filter(isSource),
    ...await governedSources(changes.paths, finder, ctx),
  ]);
  const chosen = byProject(new Set(served([...taken], finder, ctx)), finder);
  const found = new Set<string>();
  for (const [project, files] of chosen) {
    const { known, unknown } = await changes.sourcesOf(project);
    const dependents = await dependentsOf([...known, ...unknown], project, Infinity, ctx);
    if (dependents.length > MAX_DEPENDENTS) {
      const cut = `Only the ${MAX_DEPENDENTS} nearest files that depend on the changes were checked.`;
      ctx.warn(`${cut} Name a folder to check all of it.`);
    }
    for (const path of dependents.slice(0, MAX_DEPENDENTS)) {
      found.add(path);
      if (taken.has(path) || !canOpen(path, { project })) continue;
      taken.add(path);
      files.push(path);
    }
    chosen.set(project, files.filter((path) => stat(path)));
  }
  warnOfUnserved([...found.difference(taken)].filter((path) => !isTooLargeToOpen(path)), finder, ctx);
  return new Map([...chosen].filter(([, files]) => files.length > 0));
}
