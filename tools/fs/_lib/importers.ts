// The cross-check of a move: which files seem to import what moves, though the server has no edit for them.
import { basename, dirname, extname, relative, resolve } from "node:path";
import { isWithin, slashed } from "#base/files/location.ts";
import {
  canOpen,
  definitionsOf,
  filesOf,
  frameworkOf,
  isScriptLanguage,
  isTooLargeToOpen,
  type LanguageServer,
  noneIfDeclined,
  pathAfter,
  type PathMove,
  type ProjectEdit,
  SourceText,
} from "../../_engines/lsp/mod.ts";
import { wordPattern } from "../../_engines/search/mod.ts";
import type { Context } from "../../tool.ts";

const withoutEnding = (path: string): string => path.slice(0, path.length - extname(path).length);

/** The name by which it is imported. For an index file that is its folder's. */
export function movedName(from: string): string {
  const name = basename(withoutEnding(from));
  return /^(index|mod|__init__)$/.test(name) ? basename(dirname(from)) : name;
}

/** Matches the name where it may stand for what moves. In JavaScript that is only as a part of a path. */
export function importPattern(from: string, { project }: LanguageServer): string {
  const word = wordPattern(movedName(from));
  if (!isScriptLanguage(project.language)) return word;
  const ending = extname(from) ? `\\${extname(from)}` : "/";
  return `(?<=/)${word}(?=[/"'\`?]|\\.\\w)|${word}(?=${ending})`;
}

/** What an import of this absolute path must name after the move, or undefined if it names something else. */
function importAfter(imported: string, move: PathMove): string | undefined {
  if (isWithin(imported, move.from)) return pathAfter(imported, [move]);
  const [from, to] = [move.from, move.to].map(withoutEnding);
  if (imported === from || resolve(imported, "index") === from) return to;
  // TypeScript's files are imported under the endings that they are compiled to.
  return withoutEnding(imported) === from && /\.[cm]?jsx?$/.test(imported)
    ? to + extname(imported)
    : undefined;
}

/** The bounds of the path in which this offset lies. */
function pathAround({ text }: SourceText, offset: number): [number, number] {
  const [before] = text.slice(Math.max(0, offset - 300), offset).match(/[^\s"'`(]*$/)!;
  const [after] = text.slice(offset, offset + 300).match(/^[^\s"'`)?]*/)!;
  return [offset - before.length, offset + after.length];
}

/**
 * Adds the edits for the relative imports in component files, which the server makes only with Vue's plugin.
 * Returns the files that still seem to name what moves. `holders` match `importPattern`.
 */
export async function completeImports(
  move: PathMove,
  holders: string[],
  texts: ProjectEdit["texts"],
  server: LanguageServer,
  ctx: Context,
): Promise<string[]> {
  if (!isScriptLanguage(server.project.language)) {
    return holders.filter((path) => !texts.has(path) && !server.sourceOf(path));
  }
  const isSettled = async (source: SourceText, offset: number): Promise<boolean> => {
    const { path, text } = source;
    const [start, end] = pathAround(source, offset);
    if (/^\.\.?\//.test(text.slice(start, end))) {
      const target = importAfter(resolve(dirname(path), text.slice(start, end)), move);
      // The paths among the files of a moving folder stay right.
      if (!target || (isWithin(path, move.from) && path !== move.from)) return true;
      const isImport = /\b(from|import)[\s(]*["']$/.test(text.slice(Math.max(0, start - 40), start));
      if (!isImport || !frameworkOf(path)) return false;
      const newText = slashed(relative(dirname(pathAfter(path, [move])), target)).replace(
        /^(?!\.\.\/)/,
        "./",
      );
      const range = { start: source.positionOf(start), end: source.positionOf(end) };
      texts.set(path, [...texts.get(path) ?? [], { range, newText }]);
      return true;
    }
    if (texts.has(path) && canOpen(path, server)) await server.openAsRead([source], ctx);
    if (!server.sourceOf(path)) return false;
    const files = filesOf(await definitionsOf({ source, offset }, server, ctx.signal).catch(noneIfDeclined));
    return files.some((each) => each !== path && !isWithin(each, move.from));
  };
  const missed = new Set(holders.filter(isTooLargeToOpen));
  for (const path of holders.filter((each) => !missed.has(each))) {
    const source = server.sourceOf(path) ?? await SourceText.read(path, ctx);
    const spans = (texts.get(path) ?? []).map(({ range }) =>
      [range.start, range.end].map((at) => source.offsetOf(at))
    );
    for (const { index } of source.text.matchAll(new RegExp(importPattern(move.from, server), "g"))) {
      if (spans.some(([start, end]) => start <= index && index <= end)) continue;
      if (!await isSettled(source, index)) missed.add(path);
    }
  }
  return [...missed];
}
