// Finds the files that a change may have broken. It goes by text, and errs towards too many: a file depends on
// another if it holds a name that the change touched, or the name by which that file is imported.
import { basename, dirname, extname } from "node:path";
import { stat } from "#base/files/entries.ts";
import type { Context } from "../../tool.ts";
import { filesHolding, wordPattern } from "../search/mod.ts";
import { grammarOf, isTitled, Source, symbolsAround, symbolsOf } from "../syntax/mod.ts";
import { frameworkOf } from "./components.ts";
import { projectFiles } from "./file_stamps.ts";
import { languageIdOf, sourceGlobs } from "./languages.ts";
import { lineRegions } from "./line_regions.ts";
import type { ServedProject } from "./project.ts";
import { type ChangedSource, SourceText } from "./source_text.ts";

export const MAX_DEPENDENTS = 300;
/** So many fit on a Windows command line. */
const WORDS_PER_SEARCH = 200;
const WORD = /[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;
/** Files that are imported by their folder's name, and that the files beside them use without naming them. */
const PART_OF_FOLDER = /^(index|__init__)\.|^(mod|lib)\.rs$|\.(go|kt)$/;

export const isDeclarationFile = (path: string): boolean => /\.d\.[cm]?ts$/.test(path);

/** The word by which other files import this one. */
export function importNameOf(path: string): string {
  if (!PART_OF_FOLDER.test(basename(path))) return basename(path, extname(path)).replace(/\.d$/, "");
  const folder = dirname(path);
  const name = basename(["src", "lib"].includes(basename(folder)) ? dirname(folder) : folder);
  return path.endsWith(".rs") ? name.replaceAll("-", "_") : name;
}

/** The names that the deleted files gave to others. A declaration file can also add members to others' types. */
export async function deletedNames(changes: ChangedSource[], { signal }: Context): Promise<Set<string>> {
  const sources = changes.flatMap(({ path, before }) => {
    const grammar = before && !stat(path) && grammarOf(path);
    return grammar ? [new Source(path, grammar, before.text)] : [];
  }).filter((source) => !source.isMinified);
  const symbols = (await symbolsOf(sources, { signal })).flatMap((found, at) =>
    found.filter(({ kind, parent }) =>
      !isTitled(kind) && (!parent || parent.kind === "namespace" || isDeclarationFile(sources[at].path))
    )
  );
  return new Set(symbols.flatMap(({ name }) => name.match(WORD)?.at(-1) ?? []));
}

/** The definitions around the changed lines, and the words that are gone from a file. */
async function touchedNames(
  changes: ChangedSource[],
  ctx: Context,
): Promise<Record<"around" | "gone", string[]>> {
  const places: { path: string; line: number }[][] = [];
  const gone: string[][] = [];
  for (const { path, before } of changes) {
    if (!before || !stat(path)) continue;
    const { text } = await SourceText.read(path, ctx);
    places.push(lineRegions(before.text, text).touched.map((line) => ({ path, line })));
    gone.push([...new Set(before.text.match(WORD)).difference(new Set(text.match(WORD)))]);
  }
  const around = await symbolsAround(places.flat(), ctx);
  return { around: around.flatMap((name) => name?.match(WORD)?.at(-1) ?? []), gone: gone.flat() };
}

/**
 * The repository's files of the project's language that depend on the changed ones, the nearest first.
 * `depth` counts steps from importer to importer. The search stops once it has more than `MAX_DEPENDENTS`.
 */
export async function dependentsOf(
  changes: ChangedSource[],
  { top, language }: ServedProject,
  depth: number,
  ctx: Context,
): Promise<string[]> {
  const changed = changes.map(({ path }) => path);
  const seen = new Set(changed);
  const found: string[] = [];
  const add = (path: string): void => {
    const isSource = languageIdOf(path, language) || (language.name === "typescript" && frameworkOf(path));
    if (isSource && !seen.has(path)) found.push(path);
    seen.add(path);
  };
  const addHolders = async (words: string[]): Promise<void> => {
    const left = [...new Set(words)];
    while (left.length > 0 && found.length <= MAX_DEPENDENTS) {
      const pattern = left.splice(0, WORDS_PER_SEARCH).map(wordPattern).join("|");
      (await filesHolding(pattern, { path: top }, ctx)).forEach(add);
    }
  };
  const { around, gone } = await touchedNames(changes, ctx);
  await addHolders(around);
  const sources = await projectFiles(top, { names: sourceGlobs([language]) }, ctx);
  for (let step = 0, followed = 0, files = changed; step < depth && files.length > 0; step++) {
    await addHolders(files.map(importNameOf));
    const folders = new Set(files.filter((path) => PART_OF_FOLDER.test(basename(path))).map(dirname));
    sources.filter((path) => folders.has(dirname(path))).forEach(add);
    // These come late, as some are only keywords.
    if (step === 0) await addHolders([...await deletedNames(changes, ctx), ...gone]);
    [files, followed] = [found.slice(followed), found.length];
  }
  // A declaration file can hold for all files, with no name that they share, as by `declare module "*.svg"`.
  if (changed.some((path) => isDeclarationFile(path) && !stat(path))) sources.forEach(add);
  return found;
}
