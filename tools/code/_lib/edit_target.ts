// What an edit of a symbol really works on. That is more than the symbol where it cannot be parted from its
// neighbours, and nothing where its extent is in doubt.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { View } from "../../tool.ts";
import {
  ambiguous,
  candidatesFor,
  type CodeSymbol,
  cutsConditional,
  describeFault,
  hasPreprocessor,
  type Source,
  type Wanted,
} from "../../_engines/syntax/mod.ts";
import type { Action } from "./symbol_edit.ts";

export interface WantedEdit extends Wanted {
  action: Action;
  content: string;
}

export interface Target {
  symbol: CodeSymbol;
  content: string;
}

/** Go's keyword at the start of a declaration, after any comments. */
const GO_KEYWORD = /^((?:\s*\/\/.*\n)*[ \t]*)(type|var|const|func)\b[ \t]*/;

function refusal(cause: string): ToolError {
  return new ToolError(
    "conflict",
    cause,
    advice`Nothing was changed. Edit it with ${{ tool: "fs_replace_text" }}.`,
  );
}

export function targetOf(source: Source, symbols: CodeSymbol[], edit: WantedEdit, view: View): Target {
  const broken = source.fault && `${describeFault(source, view.path(source.path))}, so it is not known where`;
  if (source.fault?.breaksStructure) throw refusal(`${broken} its symbols end.`);
  const candidates = candidatesFor(source, symbols, edit, view);
  const overloads = overloadsOf(symbols, candidates[0]);
  if (!candidates.every((each) => overloads.includes(each))) throw ambiguous(source, candidates, edit, view);
  const symbol = overloads.length > 1 ? amongOverloads(overloads, candidates, edit) : candidates[0];
  const cutsSymbol = source.fault?.problems.some(({ offset, end = offset }) =>
    (offset <= symbol.start && end > symbol.start) ||
    (end >= symbol.end && source.text.slice(symbol.end, offset).trim() === "")
  );
  if (cutsSymbol) throw refusal(`${broken} ${symbol.name} ends.`);
  if (edit.action === "replace" || edit.action === "delete") requireRemovable(source, symbol, symbols);
  return symbol.group ? inGroup(symbol, edit) : { symbol, content: edit.content };
}

/** Refuses a symbol that cannot be taken out without something else. */
function requireRemovable(source: Source, symbol: CodeSymbol, symbols: CodeSymbol[]): void {
  if (hasPreprocessor(source) && cutsConditional(source.slice(symbol))) {
    throw refusal(`${symbol.name} begins or ends inside an #if.`);
  }
  const other = symbols.find((each) =>
    each !== symbol && each.start === symbol.start && each.end === symbol.end
  );
  // `int a, b;` is two things, but `typedef struct a {...} b` is one with two names.
  if (other && ![symbol, other].some(({ kind }) => kind === "struct" || kind === "enum")) {
    throw refusal(`${symbol.name} shares its declaration with ${other.name}.`);
  }
}

/** In TypeScript, the signatures and the implementation of the symbol's function. Otherwise the symbol alone. */
function overloadsOf(symbols: CodeSymbol[], symbol: CodeSymbol): CodeSymbol[] {
  const siblings = symbols.filter(({ parent }) => parent === symbol.parent);
  const leadsOn = (index: number): boolean =>
    siblings[index]?.isSignature === true && siblings[index + 1]?.name === siblings[index].name;
  let [first, last] = [siblings.indexOf(symbol), siblings.indexOf(symbol)];
  while (leadsOn(first - 1)) first--;
  while (leadsOn(last)) last++;
  return siblings[last].isSignature ? [symbol] : siblings.slice(first, last + 1);
}

/** The compiler wants the signatures directly before the implementation, so nothing else may come between them. */
function amongOverloads(
  overloads: CodeSymbol[],
  chosen: CodeSymbol[],
  { action, content }: WantedEdit,
): CodeSymbol {
  const [first, implementation] = [overloads[0], overloads.at(-1)!];
  const symbol = chosen.at(-1)!;
  const whole = { ...first, end: implementation.end };
  const head = `(?:(?:export|default|async|function\\*?|public|protected|private|static|override) +)*\\*?${
    RegExp.escape(symbol.ownName)
  }[<(]`;
  const heads = [...content.matchAll(new RegExp(`^([ \\t]*)${head}`, "gm"))];
  const count = heads.filter(([, margin]) => margin.length <= heads[0][1].length).length;
  if (action === "delete") return symbol === implementation ? whole : symbol;
  if (action === "replace") return symbol === implementation && count > 1 ? whole : symbol;
  // A further signature goes where it is asked for.
  return new RegExp(`^\\s*(?:/\\*[^]*?\\*/\\s*)?${head}`).test(content) ? symbol : whole;
}

/** A member of Go's `type ( … )` has no keyword of its own. Any other declaration goes outside the brackets. */
function inGroup(symbol: CodeSymbol, { action, content }: WantedEdit): Target {
  const { start, end, keyword } = symbol.group!;
  const [, comments = "", written] = content.match(GO_KEYWORD) ?? [];
  if (!written) return { symbol, content };
  const margin = comments.match(/[ \t]*$/)![0];
  const declarations = [
    ...content.matchAll(new RegExp(`^${margin}(type|var|const|func)\\b[ \\t]*(\\(?)`, "gm")),
  ];
  if (declarations.every(([, word, bracket]) => word === keyword && !bracket)) {
    return { symbol, content: content.replace(new RegExp(`^(${margin})${keyword}[ \\t]+`, "gm"), "$1") };
  }
  if (action === "replace") {
    throw refusal(`${symbol.name} stands in \`${keyword} ( … )\`, which cannot hold the new code.`);
  }
  return { symbol: { ...symbol, kind: "type", docStart: start, start, headStart: start, end }, content };
}
