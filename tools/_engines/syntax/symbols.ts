import type { Form, SymbolKind } from "./definitions/model.ts";
import { DEFINITIONS } from "./definitions/table.ts";
import { errorRule, setFaults } from "./faults.ts";
import { type Grammar, isComponent, isScript } from "./languages.ts";
import { Leads } from "./leads.ts";
import { withoutMisleadingCode } from "./misleading.ts";
import { plainName, plainTitle } from "./names.ts";
import { kinds } from "./rules.ts";
import { type Match, type Rule, scan } from "./scan.ts";
import type { Source, Span } from "./source.ts";

/** A definition. Its span runs from its first decorator to its end. */
export interface CodeSymbol extends Span {
  /** Qualified with dots, as `Class.method`. */
  name: string;
  /** The part of `name` that the symbols around it do not give. */
  ownName: string;
  kind: SymbolKind;
  nameSpan: Span;
  /** Where the definition itself starts, after its decorators. */
  headStart: number;
  /** Where the comment above it starts. It is `start` if there is none, or if comments were not asked for. */
  docStart: number;
  parent?: CodeSymbol;
  /** It is one of TypeScript's overload signatures, or another function without a body. */
  isSignature?: boolean;
  /** The declaration in whose brackets it stands, as Go's `type ( … )`. It starts at the comment above it. */
  group?: Span & { keyword: string };
}

const HOLDS_METHODS = new Set<SymbolKind>([
  "class",
  "interface",
  "struct",
  "enum",
  "trait",
  "impl",
  "object",
  "constant",
]);

/** The names of constructors, where the grammar reads them as methods. */
const CONSTRUCTORS: Partial<Record<Grammar, RegExp>> = {
  cpp: /\b(\w+)\.\1$/,
  typescript: /\.constructor$/,
  tsx: /\.constructor$/,
  javascript: /\.constructor$/,
};

/** Whether a symbol of this kind has a title in words for its name. */
export function isTitled(kind: SymbolKind): boolean {
  return kind === "test" || kind === "heading";
}

/** What each rule of a grammar finds. */
type Role = Form | "wrapper" | "trailer" | "signature" | "group" | "decorator" | "comment" | "error";

function rulesOf(grammar: Grammar, withComments: boolean): [Role, Rule][] {
  const { forms, wrappers, trailers, signatures, groups, decorators, comments } = DEFINITIONS[grammar];
  const rules = forms.map((form): [Role, Rule] => [form, form[1]]);
  if (wrappers) rules.push(["wrapper", kinds(wrappers)]);
  if (trailers) rules.push(["trailer", kinds(trailers)]);
  if (signatures) rules.push(["signature", kinds(signatures)]);
  if (groups) rules.push(["group", groups]);
  if (decorators) rules.push(["decorator", kinds(decorators)]);
  if (!comments) return rules;
  rules.push(["error", errorRule(grammar)]);
  if (withComments) rules.push(["comment", kinds(comments)]);
  else if (decorators) {
    // A comment must not part a decorator from its definition.
    const follows = { ...kinds(decorators), stopBy: { not: kinds(comments) } };
    rules.push(["comment", { ...kinds(comments), follows }]);
  }
  return rules;
}

/** Each source's symbols, in the order of the text. It also sets the `fault` of those that do not parse. */
export async function symbolsOf(
  sources: Source[],
  { signal, withComments = false }: { signal: AbortSignal; withComments?: boolean },
): Promise<CodeSymbol[][]> {
  const rules = (grammar: Grammar) => rulesOf(grammar, withComments);
  const matches = await scan(
    sources.map(withoutMisleadingCode),
    (grammar) => rules(grammar).map(([, rule]) => rule),
    signal,
  );
  const roles = sources.map(({ grammar }) => rules(grammar).map(([role]) => role));
  const errors = matches.map((found, index) => found.filter(({ rule }) => roles[index][rule] === "error"));
  await setFaults(sources, errors, signal);
  return sources.map((source, index) => assemble(source, matches[index], roles[index]));
}

function assemble(source: Source, matches: Match[], roles: Role[]): CodeSymbol[] {
  const spansOf = (role: Role): Span[] =>
    matches.filter(({ rule }) => roles[rule] === role).map((match) => trimmed(source, match));
  const byName = new Map<number, CodeSymbol>();
  for (const match of matches.toSorted((a, b) => a.rule - b.rule)) {
    const role = roles[match.rule];
    if (typeof role === "string") continue;
    // In a component, the keys of nested objects tell a prop's `default` or a watcher from its namesakes.
    if (role[0] === "object" && isScript(source.grammar) && !isComponent(source.path)) continue;
    const symbol = bareSymbol(source, match, role);
    if (symbol.name && !byName.has(symbol.nameSpan.start)) byName.set(symbol.nameSpan.start, symbol);
  }
  const symbols = [...byName.values()].sort((a, b) =>
    a.start - b.start || b.end - a.end || a.nameSpan.start - b.nameSpan.start
  );
  const signatures = new Set(spansOf("signature").map(({ start }) => start));
  for (const symbol of symbols) if (signatures.has(symbol.start)) symbol.isSignature = true;
  widenOverWrappers(source, symbols, spansOf("wrapper"));
  widenOverTrailers(source, symbols, spansOf("trailer"));
  if (source.grammar === "markdown") widenOverSections(source, symbols);
  const leads = new Leads(source, spansOf("decorator"), spansOf("comment"));
  const nested = nest(symbols, source.grammar);
  for (const symbol of nested) leads.widen(symbol);
  for (const { start, end } of spansOf("group")) {
    const group = {
      start: leads.commentStart(start),
      end,
      keyword: source.slice({ start, end }).match(/\w+/)![0],
    };
    for (const symbol of nested) {
      if (symbol.start > start && symbol.end < end && !(symbol.parent && symbol.parent.start > start)) {
        symbol.group = group;
      }
    }
  }
  return nested;
}

/** Some grammars count a line's end as part of a comment or a macro. */
function trimmed({ text }: Source, { start, end }: Span): Span {
  while (end > start && /\s/.test(text[end - 1])) end--;
  return { start, end };
}

function bareSymbol(source: Source, match: Match, [kind, , prefix = ""]: Form): CodeSymbol {
  const { NAME, WHOLE: whole = match, OWNER: owner } = match.captures;
  const nameSpan = NAME ?? (kind === "heading" ? titleOf(source, match) : match);
  const { start, end } = trimmed(source, whole);
  const written = `${owner ? `${source.slice(owner)}.` : ""}${prefix}${source.slice(nameSpan)}`;
  const name = isTitled(kind) ? plainTitle(written) : plainName(written);
  return {
    name,
    ownName: name,
    kind,
    nameSpan: { start: nameSpan.start, end: nameSpan.end },
    start,
    end: endOf(source, kind, end),
    headStart: start,
    docStart: start,
  };
}

/** A heading without the line that underlines it. */
function titleOf(source: Source, heading: Span): Span {
  return {
    start: heading.start,
    end: heading.start + source.slice(heading).trimEnd().replace(/\n.*$/, "").length,
  };
}

/** Where a definition ends, given where its node does. */
function endOf({ text, grammar }: Source, kind: SymbolKind, end: number): number {
  // `namespace A;` holds the rest of its file.
  if (grammar === "csharp" && kind === "namespace" && text[end - 1] === ";") return text.trimEnd().length;
  // Grammars differ in whether a closing semicolon is part of the node. That after an enum constant ends the list.
  return text[end] === ";" && kind !== "object" && kind !== "constant" ? end + 1 : end;
}

/** A wrapper belongs to the first definition in it, if that reaches its end. */
function widenOverWrappers(source: Source, symbols: CodeSymbol[], wrappers: Span[]): void {
  let first = symbols.length;
  for (const wrapper of wrappers.toReversed()) {
    while (first > 0 && symbols[first - 1].start >= wrapper.start) first--;
    const { start, end } = symbols[first] ?? wrapper;
    if (start >= wrapper.end || !/^[\s;]*$/.test(source.text.slice(end, wrapper.end))) continue;
    for (let at = first; symbols[at]?.start === start && symbols[at].end === end; at++) {
      Object.assign(symbols[at], { start: wrapper.start, end: Math.max(end, wrapper.end) });
    }
  }
}

/** A trailer belongs to the property that ends last before it. */
function widenOverTrailers({ text }: Source, symbols: CodeSymbol[], trailers: Span[]): void {
  const properties = symbols.filter(({ kind }) => kind === "field" || kind === "variable");
  for (const trailer of trailers) {
    const owner = properties.findLast(({ end }) =>
      end <= trailer.start &&
      /^(?:[\s;]|\/\/.*\n|\/\*(?:(?!\*\/)[^])*\*\/)*$/.test(text.slice(end, trailer.start))
    );
    if (owner) owner.end = trailer.end;
  }
}

/** A heading stands for its section, which runs to the next heading of its own level or a higher one. */
function widenOverSections(source: Source, headings: CodeSymbol[]): void {
  const levels = headings.map((heading) =>
    source.slice(heading).match(/^\s*(#+)\s/)?.[1].length ?? (source.text[heading.end - 1] === "=" ? 1 : 2)
  );
  headings.forEach((heading, index) => {
    let next = index + 1;
    while (levels[next] > levels[index]) next++;
    heading.end =
      trimmed(source, { start: heading.start, end: headings[next]?.start ?? source.text.length }).end;
  });
}

/** Qualifies the names. Names that one declaration gives, as in `int a, b;`, stay beside each other. */
function nest(symbols: CodeSymbol[], grammar: Grammar): CodeSymbol[] {
  const open: CodeSymbol[] = [];
  return symbols.filter((symbol, index) => {
    const isBeside = (other: CodeSymbol): boolean => other.start === symbol.start && other.end === symbol.end;
    // `typedef struct a {...} a` gives one name twice.
    if (index > 0 && isBeside(symbols[index - 1]) && symbols[index - 1].ownName === symbol.ownName) {
      return false;
    }
    while (open.length > 0 && (open.at(-1)!.end < symbol.end || isBeside(open.at(-1)!))) open.pop();
    const parent = symbol.parent = open.at(-1);
    if (parent) symbol.name = `${parent.name}.${symbol.ownName}`;
    const isMember = parent && HOLDS_METHODS.has(parent.kind);
    if (symbol.kind === "function" && (isMember || symbol.ownName.includes("."))) symbol.kind = "method";
    if (symbol.kind === "method" && CONSTRUCTORS[grammar]?.test(symbol.name)) {
      symbol.kind = "constructor";
    }
    if (symbol.kind === "variable" && isMember) symbol.kind = "field";
    open.push(symbol);
    return true;
  });
}
