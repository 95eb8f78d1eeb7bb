// Adds the parentheses that a rewrite needs. No table of precedence is kept: the new text is parsed, and
// an expression that is one node with parentheses around it, but not without them, gets them.
import { childOf, isScript, kinds, LOOSE_KINDS, scan, Source, type Span } from "../../_engines/syntax/mod.ts";
import { type Splice, splicedText } from "../../_engines/text/mod.ts";

/** Halves of characters, which no decoded text holds. */
const [OPEN, CLOSE] = ["\ud801", "\ud802"];
const SIGN = /[\ud801\ud802]/gu;

export interface Draft {
  source: Source;
  splices: Splice[];
}

/** An expression in a draft, by its order there. Its span is that in one trial, without any parentheses. */
interface Piece extends Span {
  depth: number;
}

/** Sets an expression off within a splice's text, so that `withParentheses` judges it. */
export function asPiece(code: string): string {
  return OPEN + code + CLOSE;
}

/** The code with its strings and what its brackets hold taken out. */
function outermost(code: string): string {
  let text = code.replace(SIGN, "").replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, "s");
  for (let before; before !== text;) {
    text = (before = text).replace(/(?<=[\w$])(\([^()]*\)|\[[^[\]]*\])/g, "_");
  }
  return text;
}

/** False for a name, a call or the like, which holds together anywhere. It spares most rewrites the parser. */
export function mayFallApart(code: string): boolean {
  return !/^[\p{L}_$][\p{L}\d_$.]*;?$/u.test(outermost(code));
}

/** The spans of the expressions in each source that can fall apart, as "start end". */
export async function looseSpans(sources: Source[], signal: AbortSignal): Promise<Set<string>[]> {
  const found = await scan(sources, (grammar) => [kinds(LOOSE_KINDS[grammar])], signal);
  return found.map((matches) => new Set(matches.map(keyOf)));
}

export function keyOf({ start, end }: Span): string {
  return `${start} ${end}`;
}

/** A draft's whole new text, with parentheses around the pieces at every second depth. */
function trialOf({ source, splices }: Draft, wrappedParity: number): { source: Source; pieces: Piece[] } {
  const pieces: Piece[] = [];
  const open: Piece[] = [];
  let dropped = 0;
  const text = splicedText(source.text, splices).replace(SIGN, (sign, offset: number) => {
    const depth = sign === OPEN ? open.length : open.length - 1;
    const bracket = depth % 2 !== wrappedParity ? "" : sign === OPEN ? "(" : ")";
    if (sign === OPEN) {
      open.push({ depth, start: offset - dropped + bracket.length, end: 0 });
      pieces.push(open.at(-1)!);
    } else open.pop()!.end = offset - dropped;
    dropped += 1 - bracket.length;
    return bracket;
  });
  return { source: new Source(source.path, source.grammar, text), pieces };
}

/**
 * What a grammar accepts and its language forbids or reads otherwise: `a ?? b || c`, `-a ** b` and `() => {a: 1}`,
 * or Rust's `a as u8.abs()`.
 */
function isForbidden({ text, grammar }: Source, { start, end }: Span): boolean {
  const code = outermost(text.slice(start, end));
  const [before, after] = [
    text.slice(Math.max(0, start - 80), start).trimEnd(),
    text.slice(end, end + 80).trimStart(),
  ];
  if (grammar === "rust") return /\sas\s/.test(code) && /^[.?[<]/.test(after);
  if (!isScript(grammar)) return false;
  const opensStatement = /(^|[;}]|\) ?\{)$/.test(before) && /^[.[(]/.test(after);
  if (code[0] === "{" && before.endsWith("=>")) return true;
  if (/^(\{|(async )?function\b)/.test(code) && opensStatement) return true;
  const beside = `${before.slice(-2)} ${after.slice(0, 2)}`;
  const mixes = (a: string, b: string): boolean => a.includes("??") && /\|\||&&/.test(b);
  return mixes(code, beside) || mixes(beside, code) || (/^[-+!~]/.test(code) && after.startsWith("**"));
}

/** Each draft's splices, with every piece in parentheses or bare. */
export async function withParentheses(drafts: Draft[], signal: AbortSignal): Promise<Splice[][]> {
  const open = drafts.filter(({ splices }) => splices.some(({ text }) => text.match(SIGN)));
  // A piece is judged while the pieces in it and around it are wrapped, so that their faults do not count as its own.
  const trials = open.flatMap((draft) => [trialOf(draft, 0), trialOf(draft, 1)]);
  const spans = await looseSpans(trials.map(({ source }) => source), signal);
  const settled = new Map<Draft, Splice[]>();
  for (const [index, draft] of open.entries()) {
    const needs = trials[2 * index].pieces.map(({ depth }, at) => {
      const [wrapped, bare] = [2 * index + depth % 2, 2 * index + 1 - depth % 2];
      const isNodeIn = (trial: number): boolean => spans[trial].has(keyOf(trials[trial].pieces[at]));
      const { source, pieces } = trials[bare];
      return isNodeIn(wrapped) &&
        (!isNodeIn(bare) || isForbidden(source, pieces[at]));
    }).values();
    const closers: string[] = [];
    const bracketFor = (sign: string): string => {
      if (sign === CLOSE) return closers.pop()!;
      closers.push(needs.next().value ? ")" : "");
      return closers.at(-1) ? "(" : "";
    };
    settled.set(
      draft,
      draft.splices.map((splice) => ({ ...splice, text: splice.text.replace(SIGN, bracketFor) })),
    );
  }
  return await withLeadingSemicolons(
    drafts.map((draft) => ({ ...draft, splices: settled.get(draft) ?? draft.splices })),
    signal,
  );
}

/** In JavaScript without semicolons, a statement that now starts with a bracket would continue the one before it. */
async function withLeadingSemicolons(drafts: Draft[], signal: AbortSignal): Promise<Splice[][]> {
  const opens = ({ text }: Source, splice: Splice): boolean =>
    /^[([`]/.test(splice.text) && !/[([`]/.test(text[splice.start]);
  const atRisk = drafts.filter(({ source, splices }) =>
    isScript(source.grammar) && splices.some((splice) => opens(source, splice))
  ).map(({ source }) => source);
  const unended = {
    ...kinds("expression_statement lexical_declaration variable_declaration export_statement"),
    not: { regex: ";$" },
  };
  const rule = {
    kind: "expression_statement",
    ...childOf("program statement_block switch_case switch_default"),
    follows: { ...unended, stopBy: { not: { kind: "comment" } } },
  };
  const found = await scan(atRisk, () => [rule], signal);
  const starts = new Map(
    atRisk.map((source, index) => [source, new Set(found[index].map(({ start }) => start))]),
  );
  return drafts.map(({ source, splices }) =>
    splices.map((splice) =>
      opens(source, splice) && starts.get(source)?.has(splice.start)
        ? { ...splice, text: `;${splice.text}` }
        : splice
    )
  );
}
