import { ToolError } from "#base/errors.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import { lastPart, plainName } from "./names.ts";
import { signatureOf } from "./signature.ts";
import { readSource, type Source } from "./source.ts";
import { type CodeSymbol, symbolsOf } from "./symbols.ts";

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

/** The symbols of a file that a caller may mean; at least one. */
export function candidatesFor(
  source: Source,
  symbols: CodeSymbol[],
  wanted: Wanted,
  view: View,
): CodeSymbol[] {
  const name = wantedName(wanted.symbol);
  const found = symbolsEndingIn(symbols, name);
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
  const line = view.args({ line: source.lineAt(candidates[0].nameSpan.start) });
  const differ = new Set(candidates.map(({ name }) => name)).size > 1;
  return new ToolError(
    "conflict",
    `${wanted.symbol} fits ${candidates.length} symbols in ${view.path(source.path)}:\n${
      listed(source, candidates)
    }`,
    `Choose one by ${differ ? "its qualified name, or by " : ""}a line of it, as in ${line}.`,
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
  const namesakes = symbolsEndingIn(symbols, lastPart(name));
  const names = symbols.map((symbol) => name.includes(".") ? symbol.name : lastPart(symbol.name));
  const next = namesakes.length > 0
    ? `It has:\n${listed(source, namesakes)}`
    : `${didYouMean(name, names)}${view.tool("code_outline")} lists its symbols.`;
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
  const source = await readSource(path, ctx.view.path(path));
  const [symbols] = await symbolsOf([source], { signal: ctx.signal, withComments: true });
  const candidates = candidatesFor(source, symbols, wanted, ctx.view);
  if (candidates.some(({ name }) => name !== candidates[0].name)) {
    throw ambiguous(source, candidates, wanted, ctx.view);
  }
  return candidates.map(({ name, nameSpan }) => {
    // In `A::b` and `a.prototype.b`, the name proper comes last.
    const offset = nameSpan.start + Math.max(0, source.slice(nameSpan).lastIndexOf(lastPart(name)));
    return { name, line: source.lineAt(offset), character: offset - source.startOfLine(offset) };
  });
}
