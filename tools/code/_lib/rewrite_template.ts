import { ToolError } from "#base/errors.ts";
import {
  type Grammar,
  LOOSE_KINDS,
  type Match,
  METAVARIABLE,
  multilineStrings,
  parsePattern,
  Source,
  type Span,
} from "../../_engines/syntax/mod.ts";
import { type Splice, withLf } from "../../_engines/text/mod.ts";
import { withBraces } from "./braces.ts";
import { hideBreaks, indentOf, restoreBreaks, shifted } from "./indentation.ts";
import { asPiece, keyOf, looseSpans, mayFallApart, withParentheses } from "./parentheses.ts";
import type { FileMatches } from "./pattern_search.ts";

/** A metavariable, or an escaped dollar sign. */
const PLACEHOLDER = new RegExp(`(\\\\\\$(?=[$A-Z_])|${METAVARIABLE.source.replaceAll("(?![\\w$])", "")})`);

const MAX_JUDGED_CHARS = 8000;

export interface Rewritten {
  splices: Splice[];
  /** The matches that were rewritten, those inside others too. */
  count: number;
}

/**
 * The code that takes the place of each match. ast-grep can fill it in too, but it passes over matches inside
 * matches, drops a name that it does not know, and indents the lines of strings.
 */
export class RewriteTemplate {
  readonly #text: string;
  /** By grammar, the text with the breaks in its strings hidden. */
  readonly #hidden = new Map<Grammar, string>();
  /** By grammar, whether the text is an expression that can fall apart. */
  readonly #isLoose = new Map<Grammar, boolean>();

  constructor(rewrite: string, pattern: string) {
    if (!rewrite.isWellFormed()) {
      throw new ToolError("encoding", "rewrite holds half a character (a lone surrogate).");
    }
    this.#text = withLf(rewrite).replace(/\n+$/, "");
    const captured = new Set(
      (pattern.match(METAVARIABLE) ?? []).map(nameOf).filter((name) => /^[A-Z]/.test(name)),
    );
    const unknown = this.#text.split(PLACEHOLDER).find((part, index) =>
      index % 2 === 1 && part[0] === "$" && !captured.has(nameOf(part))
    );
    if (unknown === undefined) return;
    throw new ToolError(
      "invalid_arguments",
      `rewrite uses ${unknown}, which the pattern does not capture.`,
      `Give it a name in both, as in $A or $$$ARGS. For the text itself, write \\${unknown}.`,
    );
  }

  async applyTo(files: FileMatches[], signal: AbortSignal): Promise<Rewritten[]> {
    const spanLines = files.filter(({ source, matches }) =>
      matches.some((match) => source.slice(match).includes("\n"))
    )
      .map(({ source }) => source);
    const strings = new Map(
      (await multilineStrings(spanLines, signal)).map((spans, index) => [spanLines[index], spans]),
    );
    const parts = this.#text.split(PLACEHOLDER);
    const exposed = parts.filter((_, at) => at % 2 === 1 && !isArgument(parts, at)).map(nameOf);
    const atRisk = files.filter(({ source, matches }) =>
      matches.some(({ captures }) =>
        exposed.some((name) => captures[name] && mayFallApart(source.slice(captures[name])))
      )
    ).map(({ source }) => source);
    const loose = new Map((await looseSpans(atRisk, signal)).map((spans, index) => [atRisk[index], spans]));
    const drafts: (Rewritten & { source: Source })[] = [];
    for (const { source, matches } of files) {
      const template = {
        parts: (await this.#textFor(source.grammar, signal)).split(PLACEHOLDER),
        isLoose: await this.#isLooseIn(source.grammar, signal),
      };
      const text = hideBreaks(source.text, strings.get(source) ?? []);
      drafts.push({ source, ...rewrite(source, text, matches, template, loose.get(source)) });
    }
    for (const complete of [withParentheses, withBraces]) {
      for (const [index, splices] of (await complete(drafts, signal)).entries()) {
        drafts[index].splices = splices;
      }
    }
    return drafts.map(({ source, splices, count }) => ({
      splices: splices.map((splice) => splice.text === "" ? withItsLine(source, splice) : splice),
      count,
    }));
  }

  async #isLooseIn(grammar: Grammar, signal: AbortSignal): Promise<boolean> {
    if (!this.#isLoose.has(grammar)) {
      const code = this.#text.replace(new RegExp(PLACEHOLDER, "g"), "v").trim();
      // A statement needs no parentheses, and a long text might not fit on the parser's command line.
      const isCandidate = code !== "" && code.length < MAX_JUDGED_CHARS && !code.endsWith(";") &&
        mayFallApart(code);
      const parsed = isCandidate ? await parsePattern(code, grammar, signal) : undefined;
      this.#isLoose.set(
        grammar,
        LOOSE_KINDS[grammar].split(" ").some((kind) => parsed?.kinds.includes(kind)),
      );
    }
    return this.#isLoose.get(grammar)!;
  }

  async #textFor(grammar: Grammar, signal: AbortSignal): Promise<string> {
    if (!this.#text.includes("\n")) return this.#text;
    if (!this.#hidden.has(grammar)) {
      const [strings] = await multilineStrings([new Source("rewrite", grammar, this.#text)], signal);
      this.#hidden.set(grammar, hideBreaks(this.#text, strings));
    }
    return this.#hidden.get(grammar)!;
  }
}

function nameOf(metavariable: string): string {
  return metavariable.replace(/^\$+/, "");
}

/** Whether a list's placeholder stands among the arguments of a call, where it needs no parentheses. */
function isArgument(parts: string[], at: number): boolean {
  return parts[at].startsWith("$$$") && /[(,]\s*$/.test(parts[at - 1]) && /^\s*[),]/.test(parts[at + 1]);
}

/**
 * `parts` holds the template's text and its placeholders in turn. `text` is the source's, with breaks hidden.
 * `loose` has the spans of its expressions that can fall apart.
 */
function rewrite(
  source: Source,
  text: string,
  matches: Match[],
  { parts, isLoose }: { parts: string[]; isLoose: boolean },
  loose: Set<string> | undefined,
): Rewritten {
  const done = new Set<Match>();
  const matched = new Set(matches.map(keyOf));

  /** The splices for the outermost matches in a span, of those from `first` on. */
  function splicesIn(span: Span, first: number): Splice[] {
    const splices: Splice[] = [];
    for (let index = first; index < matches.length && matches[index].start < span.end; index++) {
      const { start, end } = matches[index];
      if (start >= (splices.at(-1)?.end ?? span.start) && end <= span.end) {
        splices.push({ start, end, text: filled(index) });
      }
    }
    return splices;
  }

  function filled(index: number): string {
    const match = matches[index];
    done.add(match);
    const margin = source.indentAt(match.start);
    let result = "";
    let dropsComma = false;
    for (const [at, part] of parts.entries()) {
      const capture = match.captures[nameOf(part)];
      if (at % 2 === 0) {
        result += (dropsComma ? part.replace(/^,\s*/, "") : part).replace(/\n(?!\n)/g, `\n${margin}`);
        dropsComma = false;
      } else if (part[0] === "\\") result += "$";
      else if (capture) {
        const lastBreak = result.lastIndexOf("\n");
        const indent = lastBreak < 0 ? margin : indentOf(result.slice(lastBreak + 1));
        // A list's own closing comma would be doubled.
        const code = captured(capture, index).replace(/,$/, parts[at + 1].startsWith(",") ? "" : ",");
        const placed = shifted(code, source.indentAt(capture.start), indent);
        // A capture that is a match itself has been rewritten, and is judged as that match.
        const isPiece = loose?.has(keyOf(capture)) && !isArgument(parts, at) && !matched.has(keyOf(capture));
        result += isPiece ? asPiece(placed) : placed;
      } else {
        // An empty list takes one of the commas around it along.
        dropsComma = !/,\s*$/.test(result);
        result = result.replace(/,\s*$/, "");
      }
    }
    if (isLoose) return asPiece(result);
    // Without its body, a function would take the next statement for it.
    if (result === "" && /=>\s*$/.test(text.slice(Math.max(0, match.start - 200), match.start))) return "{}";
    // The semicolon after a match stays, so the template need not bring one.
    return text[match.end] === ";" ? result.replace(/;$/, "") : result;
  }

  function captured(capture: Span, outer: number): string {
    let [result, copied] = ["", capture.start];
    for (const splice of splicesIn(capture, outer + 1)) {
      result += text.slice(copied, splice.start) + splice.text;
      copied = splice.end;
    }
    return result + text.slice(copied, capture.end);
  }

  const splices = splicesIn({ start: 0, end: text.length }, 0).map((splice) => ({
    ...splice,
    text: restoreBreaks(splice.text),
  }));
  return { splices, count: done.size };
}

/** Code that is removed takes along the lines that it had to itself, and its semicolon. */
function withItsLine(source: Source, splice: Splice): Splice {
  const [start, end] = [source.startOfLine(splice.start), source.endOfLine(splice.end)];
  const isAlone = source.text.slice(start, splice.start).trim() === "" &&
    /^;?\s*$/.test(source.text.slice(splice.end, end));
  // Without its semicolon, `if (a) f();` would take the next statement for its own.
  const isBody = /(\)|\belse|\bdo)$/.test(source.text.slice(Math.max(0, start - 200), start).trimEnd()) &&
    source.indentAt(start).length > source.indentAt(Math.max(0, start - 1)).length;
  return isAlone && !isBody ? { start, end: Math.min(end + 1, source.text.length), text: "" } : splice;
}
