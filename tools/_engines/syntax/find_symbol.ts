import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import { encodingFor } from "../text/mod.ts";
import { describeFault } from "./faults.ts";
import { grammarOf } from "./languages.ts";
import { lastPart, plainName, plainTitle } from "./names.ts";
import { signatureOf } from "./signature.ts";
import { readSource, type Source } from "./source.ts";
import { type CodeSymbol, isTitled, symbolsOf } from "./symbols.ts";

const MAX_CANDIDATES = 20;

/** A symbol as a caller names it. */
export interface Wanted {
  symbol: string;
  /** Any line of the definition. */
  line?: number;
}

/** A caller's name in the form that symbols have. Parentheses after it are dropped. */
export function wantedName(symbol: string): string {
  return plainName(symbol.trim().replace(/(?<!operator\s*)\(\)$/, ""));
}

/** The symbols whose qualified name is this name, or ends in it. */
export function symbolsEndingIn(symbols: CodeSymbol[], name: string): CodeSymbol[] {
  return symbols.filter((symbol) => symbol.name === name || symbol.name.endsWith(`.${name}`));
}

/** The symbols that a caller's name fits. A test or a heading counts only if no definition has that name. */
export function symbolsNamed(symbols: CodeSymbol[], written: string): CodeSymbol[] {
  const definitions = symbolsEndingIn(symbols.filter(({ kind }) => !isTitled(kind)), wantedName(written));
  return definitions.length > 0 ? definitions : symbolsEndingIn(symbols, plainTitle(written));
}

/** The symbols of a file that a caller may mean; at least one. */
export function candidatesFor(
  source: Source,
  symbols: CodeSymbol[],
  wanted: Wanted,
  view: View,
): CodeSymbol[] {
  const name = wantedName(wanted.symbol);
  const found = symbolsNamed(symbols, wanted.symbol);
  if (found.length === 0) throw notFound(source, symbols, name, view);
  const { line } = wanted;
  if (line === undefined) return preferred(found, name);
  const there = found.filter(({ docStart, end }) =>
    source.lineAt(docStart) <= line && line <= source.lineAt(end)
  );
  // Of a class and its constructor, the line means the inner one.
  if (there.length > 0) return there.filter((outer) => !there.some(({ parent }) => parent === outer));
  const cause = `Line ${line} of ${view.path(source.path)} is in no definition of ${name}.`;
  throw new ToolError("not_found", cause, `These are:\n${listed(source, found)}`);
}

/** A whole name wins, as nothing else could name that symbol. A type wins over its constructors and impl blocks. */
function preferred(found: CodeSymbol[], name: string): CodeSymbol[] {
  const exact = found.filter((symbol) => symbol.name === name);
  const closest = exact.length > 0 ? exact : found;
  const main = closest.filter(({ kind, parent }) => kind !== "impl" && !closest.includes(parent!));
  return main.length > 0 ? main : closest;
}

/** The error for a name that fits several symbols. */
export function ambiguous(source: Source, candidates: CodeSymbol[], wanted: Wanted, view: View): ToolError {
  const args = { line: source.lineAt(candidates[0].nameSpan.start) };
  const differ = new Set(candidates.map(({ name }) => name)).size > 1;
  return new ToolError(
    "conflict",
    `${wanted.symbol} fits ${candidates.length} symbols in ${view.path(source.path)}:\n${
      listed(source, candidates)
    }`,
    advice`Choose one by ${differ ? "its qualified name, or by " : ""}a line of it, as in ${{ args }}.`,
  );
}

function listed(source: Source, symbols: CodeSymbol[]): string {
  const lines = symbols.slice(0, MAX_CANDIDATES).map((symbol) =>
    `  ${source.lineAt(symbol.start)}-${source.lineAt(symbol.end)} ${symbol.name}: ${
      signatureOf(source, symbol)
    }`
  );
  const more = symbols.length - lines.length;
  return [...lines, ...more > 0 ? [`  and ${more} more`] : []].join("\n");
}

function notFound(source: Source, symbols: CodeSymbol[], name: string, view: View): ToolError {
  if (source.fault) {
    const cause = `${describeFault(source, view.path(source.path))}, and ${
      shorten(name, 200)
    } was not found in it.`;
    return new ToolError(
      "not_found",
      cause,
      advice`Read it with ${{ tool: "fs_read_text" }}, and repair it first.`,
    );
  }
  const namesakes = symbolsEndingIn(symbols, lastPart(name));
  const names = symbols.map((symbol) => name.includes(".") ? symbol.name : lastPart(symbol.name));
  const next = namesakes.length > 0
    ? `It has:\n${listed(source, namesakes)}`
    : advice`${didYouMean(name, names)}${{ tool: "code_outline" }} lists its symbols.`;
  return new ToolError("not_found", `${view.path(source.path)} defines no ${shorten(name, 200)}.`, next);
}

/** Where a symbol's name stands. */
export interface NamePosition {
  /** Qualified. */
  name: string;
  /** From 1. */
  line: number;
  /** In UTF-16 units, from 0. A BOM does not count. */
  character: number;
}

/** The one symbol of a file that a caller means: its overloads, if it has any. Throws if there is none, or several. */
export async function findSymbol(path: string, wanted: Wanted, ctx: Context): Promise<NamePosition[]> {
  const source = await readSource(path, ctx.view.path(path), { encoding: encodingFor(path, ctx) });
  const [symbols] = await symbolsOf([source], { signal: ctx.signal, withComments: true });
  const candidates = candidatesFor(source, symbols.filter(({ kind }) => !isTitled(kind)), wanted, ctx.view);
  if (candidates.some(({ name }) => name !== candidates[0].name)) {
    throw ambiguous(source, candidates, wanted, ctx.view);
  }
  return candidates.map(({ name, nameSpan }) => {
    // In `A::b` and `a.prototype.b`, the name proper comes last.
    const offset = nameSpan.start + Math.max(0, source.slice(nameSpan).lastIndexOf(lastPart(name)));
    return { name, line: source.lineAt(offset), character: offset - source.startOfLine(offset) };
  });
}

/**
 * The qualified name of the innermost function, test or type around each line, which counts from 1.
 * Undefined at the top level, and in a file that cannot be parsed. The paths must have passed the policy.
 */
export async function symbolsAround(
  places: { path: string; line: number }[],
  ctx: Context,
): Promise<(string | undefined)[]> {
  const sources: Source[] = [];
  for (const path of new Set(places.map(({ path }) => path).filter(grammarOf))) {
    const source = await readSource(path, path, { encoding: encodingFor(path, ctx) }).catch(() => undefined);
    if (source && !source.isMinified) sources.push(source);
  }
  const found = await symbolsOf(sources, { signal: ctx.signal });
  const byPath = new Map(sources.map((source, index) => [source.path, { source, symbols: found[index] }]));
  return places.map(({ path, line }) => {
    const { source, symbols = [] } = byPath.get(path) ?? {};
    return symbols.findLast(({ kind, start, end }) => {
      const [first, last] = [source!.lineAt(start), source!.lineAt(end)];
      // A value of several lines, such as `const store = defineStore(() => {`, holds code as a function does.
      const holdsCode = !["field", "variable", "constant"].includes(kind) || first < last;
      return holdsCode && kind !== "namespace" && first <= line && line <= last;
    })?.name;
  });
}
