// Adds the braces that a rewrite needs. The body of `if (a) f();` is one statement. If that becomes none, the next
// statement takes its place, and if it becomes two, the second always runs. Both still parse.
import { childOf, type Grammar, kinds, scan, Source, type Span } from "../../_engines/syntax/mod.ts";
import { type Splice, splicedText } from "../../_engines/text/mod.ts";
import type { Draft } from "./parentheses.ts";

const LOOPS = "for_statement while_statement do_statement";
const SCRIPT = `${LOOPS} for_in_statement if_statement else_clause`;

/** By grammar, the statements whose body needs no braces. */
const CONTROLS: Partial<Record<Grammar, string>> = {
  typescript: SCRIPT,
  tsx: SCRIPT,
  javascript: SCRIPT,
  java: `${LOOPS} enhanced_for_statement if_statement`,
  c: `${LOOPS} if_statement else_clause`,
  cpp: `${LOOPS} for_range_loop if_statement else_clause`,
  csharp: `${LOOPS} foreach_statement using_statement lock_statement if_statement`,
};

const BODIES = "expression_statement return_statement break_statement continue_statement if_statement";
/** What stands before a body, or is the end of a comment there. It spares most rewrites the parser. */
const BEFORE_BODY = /(\)|\belse|\bdo|\*\/|\/\/.*)\s*$/;

/** For each source, the ends of its bodies without braces, by their starts. A closing semicolon does not count. */
async function bareBodies(sources: Source[], signal: AbortSignal): Promise<Map<number, number>[]> {
  const rulesFor = (grammar: Grammar) => [{
    ...kinds(grammar === "c" ? BODIES : `${BODIES} throw_statement`),
    ...childOf(CONTROLS[grammar]!),
  }];
  return (await scan(sources, rulesFor, signal)).map((matches, index) =>
    new Map(matches.map((match) => [match.start, endBeforeSemicolon(sources[index].text, match)]))
  );
}

function endBeforeSemicolon(text: string, { start, end }: Span): number {
  return start + text.slice(start, end).replace(/\s*;$/, "").length;
}

/** False for what is surely one statement. An `if` is one, but could take an `else` that follows for its own. */
function mayBeOtherThanOne({ text }: Source, splice: Splice): boolean {
  // A semicolon that stays behind is a statement.
  if (splice.text === "") return text[splice.end] !== ";";
  return /\n|[;}]\s*[^\s;]|^if\b/.test(splice.text) && splice.text[0] !== "{";
}

function isAtRisk(source: Source, splice: Splice): boolean {
  return mayBeOtherThanOne(source, splice) &&
    BEFORE_BODY.test(source.text.slice(Math.max(0, splice.start - 200), splice.start));
}

/** Each draft's splices, with braces around each that replaces a whole body and is no longer one statement. */
export async function withBraces(drafts: Draft[], signal: AbortSignal): Promise<Splice[][]> {
  const open = drafts.filter(({ source, splices }) =>
    CONTROLS[source.grammar] && splices.some((splice) => isAtRisk(source, splice))
  );
  const rewritten = open.map(({ source, splices }) =>
    new Source(source.path, source.grammar, splicedText(source.text, splices))
  );
  const [before, after] = await Promise.all(
    [open.map(({ source }) => source), rewritten].map((sources) => bareBodies(sources, signal)),
  );
  return drafts.map((draft) => {
    const { source, splices } = draft;
    const index = open.indexOf(draft);
    if (index < 0) return splices;
    let shift = 0;
    return splices.map((splice) => {
      const placed = { start: splice.start + shift, end: splice.start + shift + splice.text.length };
      shift += splice.text.length - (splice.end - splice.start);
      const wasBody = isAtRisk(source, splice) &&
        before[index].get(splice.start) === endBeforeSemicolon(source.text, splice);
      const isBody = after[index].get(placed.start) === endBeforeSemicolon(rewritten[index].text, placed);
      if (!wasBody || isBody) return splice;
      const semicolon = source.text[splice.end] === ";" ? ";" : "";
      const text = splice.text === "" ? "{}" : `{ ${splice.text}${semicolon} }`;
      return { start: splice.start, end: splice.end + semicolon.length, text };
    });
  });
}
