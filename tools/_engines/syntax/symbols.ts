import type { Form, SymbolKind } from "./definitions/model.ts";
import { DEFINITIONS } from "./definitions/table.ts";
import type { Grammar } from "./languages.ts";
import { withoutMisleadingCode } from "./misleading.ts";
import { plainName } from "./names.ts";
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
}

const HOLDS_METHODS = new Set<SymbolKind>([
  "class",
  "interface",
  "struct",
  "enum",
  "trait",
  "impl",
  "object",
]);

/** The names of constructors, where the grammar reads them as methods. */
const CONSTRUCTORS: Partial<Record<Grammar, RegExp>> = {
  cpp: /\b(\w+)\.\1$/,
  typescript: /\.constructor$/,
  tsx: /\.constructor$/,
  javascript: /\.constructor$/,
};

/** What each rule of a grammar finds. */
type Role = Form | "wrapper" | "decorator" | "comment";

function rulesOf(grammar: Grammar, withComments: boolean): [Role, Rule][] {
  const { forms, wrappers, decorators, comments } = DEFINITIONS[grammar];
  const rules = forms.map((form): [Role, Rule] => [form, form[1]]);
  if (wrappers) rules.push(["wrapper", kinds(wrappers)]);
  if (decorators) rules.push(["decorator", kinds(decorators)]);
  if (withComments) rules.push(["comment", kinds(comments)]);
  else if (decorators) {
    // A comment must not part a decorator from its definition.
    const follows = { ...kinds(decorators), stopBy: { not: kinds(comments) } };
    rules.push(["comment", { ...kinds(comments), follows }]);
  }
  return rules;
}

/** Each source's symbols, in the order of the text. */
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
  return sources.map((source, index) =>
    assemble(source, matches[index], rules(source.grammar).map(([role]) => role))
  );
}

function assemble(source: Source, matches: Match[], roles: Role[]): CodeSymbol[] {
  const spansOf = (role: Role): Span[] =>
    matches.filter(({ rule }) => roles[rule] === role).map((match) => trimmed(source, match));
  const byName = new Map<number, CodeSymbol>();
  for (const match of matches.toSorted((a, b) => a.rule - b.rule)) {
    const role = roles[match.rule];
    if (typeof role === "string") continue;
    const symbol = bareSymbol(source, match, role);
    if (symbol.name && !byName.has(symbol.nameSpan.start)) byName.set(symbol.nameSpan.start, symbol);
  }
  const symbols = [...byName.values()].sort((a, b) =>
    a.start - b.start || b.end - a.end || a.nameSpan.start - b.nameSpan.start
  );
  widenOverWrappers(source, symbols, spansOf("wrapper"));
  const leads = new Leads(source, spansOf("decorator"), spansOf("comment"));
  const nested = nest(symbols, source.grammar);
  for (const symbol of nested) leads.widen(symbol);
  return nested;
}

/** Some grammars count a line's end as part of a comment or a macro. */
function trimmed({ text }: Source, { start, end }: Span): Span {
  while (end > start && /\s/.test(text[end - 1])) end--;
  return { start, end };
}

function bareSymbol(source: Source, match: Match, [kind, , prefix = ""]: Form): CodeSymbol {
  const { NAME: nameSpan = match, WHOLE: whole = match, OWNER: owner } = match.captures;
  const { start, end } = trimmed(source, whole);
  const name = plainName(`${owner ? `${source.slice(owner)}.` : ""}${prefix}${source.slice(nameSpan)}`);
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

/** Where a definition ends, given where its node does. */
function endOf({ text, grammar }: Source, kind: SymbolKind, end: number): number {
  // `namespace A;` holds the rest of its file.
  if (grammar === "csharp" && kind === "namespace" && text[end - 1] === ";") return text.trimEnd().length;
  // Grammars differ in whether a closing semicolon is part of the node. That after an enum constant ends the list.
  return text[end] === ";" && kind !== "object" ? end + 1 : end;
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

/** The decorators and comments of a source. Some grammars put decorators inside a definition, and some before it. */
class Leads {
  readonly #byStart = new Map<number, Span>();
  readonly #byEnd = new Map<number, Span>();
  readonly #comments: Set<Span>;

  constructor(private readonly source: Source, decorators: Span[], comments: Span[]) {
    this.#comments = new Set(comments);
    // A decorator may end in a comment, and is then the one that counts.
    for (const span of [...comments, ...decorators]) {
      this.#byStart.set(span.start, span);
      this.#byEnd.set(span.end, span);
    }
  }

  widen(symbol: CodeSymbol): void {
    const { text } = this.source;
    let head = symbol.start;
    for (let lead; (lead = this.#byStart.get(head));) {
      for (head = lead.end; /\s/.test(text[head] ?? "");) head++;
    }
    symbol.headStart = head;
    for (let lead = this.#before(symbol.start); lead; lead = this.#before(lead.start)) {
      if (!this.#comments.has(lead)) symbol.start = lead.start;
    }
    symbol.docStart = symbol.start;
    for (let lead; (lead = this.#before(symbol.docStart)) && this.#documents(lead, symbol.docStart);) {
      symbol.docStart = lead.start;
      if (text.startsWith("/**", lead.start)) break;
    }
  }

  #before(offset: number): Span | undefined {
    while (offset > 0 && /\s/.test(this.source.text[offset - 1])) offset--;
    return this.#byEnd.get(offset);
  }

  /** Whether a comment starts its line, touches what follows, and is not about the whole file. */
  #documents(comment: Span, next: number): boolean {
    const { source } = this;
    return source.lineAt(next) - source.lineAt(comment.end) <= 1 &&
      source.startOfLine(comment.start) + source.indentAt(comment.start).length === comment.start &&
      !/^(#!|\/[/*]!|#.*coding[:=]|\/\/\/\s*<reference)|SPDX-|Copyright\b/.test(source.slice(comment));
  }
}
