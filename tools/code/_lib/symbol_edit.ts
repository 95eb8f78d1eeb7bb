import { type CodeSymbol, isScript, multilineStrings, Source } from "../../_engines/syntax/mod.ts";
import { type Splice, withLf } from "../../_engines/text/mod.ts";
import { fitted, hideBreaks, indentOf, indentStepOf, restoreBreaks } from "./indentation.ts";

export const ACTIONS = ["replace", "insert_before", "insert_after", "delete"] as const;
export type Action = typeof ACTIONS[number];

export interface Edited {
  splices: Splice[];
  /** What a replacement left of the old symbol. */
  kept: string[];
}

const COMMENTS = /^(?:(?:\/\/.*|\/\*[^]*?\*\/)\s*)+/;
const PYTHON_COMMENTS = /^(?:#.*\s*)+/;
const DECORATOR = /^(@(?!interface\b)|#\[|\[[A-Za-z][^\]]*\](?!\s*[(:=]))/;

/** The code with or without a closing comma, which stands before a comment that ends the last line. */
function withComma(code: string, isWanted: boolean): string {
  return code.replace(/,?((?:[ \t]+\/\/[^\n"'`]*)?)$/, isWanted ? ",$1" : "$1");
}

/** Works out the splices of one edit. */
export class SymbolEdit {
  readonly #kept: string[] = [];
  readonly #margin: string;
  /** The end of the symbol, or of the comma after it. */
  readonly #end: number;
  /** Whether commas part it from its neighbours, as in an object literal. */
  readonly #isListItem: boolean;

  constructor(private readonly source: Source, private readonly symbol: CodeSymbol) {
    const { text, grammar } = source;
    this.#margin = source.indentAt(symbol.docStart);
    this.#end = symbol.end + (text[symbol.end] === "," ? 1 : 0);
    const isInObject = isScript(grammar) && symbol.kind === "method" &&
      !symbol.ownName.includes(".") && !["class", "interface", "type"].includes(symbol.parent?.kind ?? "");
    this.#isListItem = this.#end > symbol.end || isInObject || symbol.kind === "constant" ||
      (grammar !== "kotlin" && symbol.kind === "object") ||
      (grammar === "rust" && symbol.kind === "field");
  }

  async apply(action: Action, content: string, signal: AbortSignal): Promise<Edited> {
    return { splices: await this.#splices(action, content, signal), kept: this.#kept };
  }

  async #splices(action: Action, content: string, signal: AbortSignal): Promise<Splice[]> {
    if (action === "delete") return [this.#deletion()];
    const code = await this.#fit(content, signal);
    const item = this.#isListItem ? withComma(code, false).replace(/;$/, "") : code;
    if (action === "replace") return this.#replacement(item);
    return action === "insert_before" ? [this.#insertionBefore(item)] : this.#insertionAfter(item);
  }

  /** The content at the symbol's margin. It is parsed in its place, to find the strings that must not be indented. */
  async #fit(content: string, signal: AbortSignal): Promise<string> {
    const { source, symbol } = this;
    const code = withLf(content).replace(/^\ufeff?([ \t]*\n)*/, "").trimEnd();
    if (!code.includes("\n")) return code.trimStart();
    const before = source.text.slice(0, symbol.start);
    const trial = new Source(source.path, source.grammar, before + code + source.text.slice(symbol.end));
    const [strings] = await multilineStrings([trial], signal);
    const hidden = hideBreaks(trial.text, strings).slice(before.length, before.length + code.length);
    return restoreBreaks(fitted(hidden, this.#margin, indentStepOf(source.text)));
  }

  /** The doc comment and the decorators each stay, unless the new code brings its own. */
  #replacement(code: string): Splice[] {
    const { docStart, start, headStart, end } = this.symbol;
    const comments = code.match(this.source.grammar === "python" ? PYTHON_COMMENTS : COMMENTS)?.[0] ?? "";
    const definition = code.slice(comments.length);
    // Code that is all comment would otherwise leave the decorators to the next symbol.
    const from = DECORATOR.test(definition) || definition === "" ? start : headStart;
    if (!comments && docStart < start) this.#kept.push("doc comment");
    if (from > start) this.#kept.push("decorators");
    // A comment at the end of the new code must not swallow the comma.
    const [last, text] = this.#end > end ? [this.#end, withComma(definition, true)] : [end, definition];
    return [...comments ? [{ start: docStart, end: start, text: comments }] : [], {
      start: from,
      end: last,
      text,
    }];
  }

  #insertionBefore(code: string): Splice {
    const { docStart } = this.symbol;
    return {
      start: docStart,
      end: docStart,
      text: (this.#isListItem ? withComma(code, true) : code) + this.#gap(code),
    };
  }

  #insertionAfter(code: string): Splice[] {
    const { end } = this.symbol;
    // The last constant of an enum in Java or Kotlin has the semicolon that ends the list.
    const endsList = this.#isListItem &&
      /^;[ \t]*$/.test(this.source.text.slice(end, this.source.endOfLine(end)));
    if (endsList && !code.includes("//") && this.#startsLine) {
      return [{ start: end, end, text: `,\n${this.#margin}${code}` }];
    }
    const at = this.#endWithComment() ?? this.#end;
    const hasComma = this.#end > end;
    const closing = this.#ownsLines || !/\/\/|#/.test(code) ? "" : `\n${this.#margin}`;
    const insertion = {
      start: at,
      end: at,
      text: this.#gap(code) + (hasComma ? withComma(code, true) : code) + closing,
    };
    return this.#isListItem && !hasComma ? [{ start: end, end, text: "," }, insertion] : [insertion];
  }

  #deletion(): Splice {
    const { source, source: { text }, symbol } = this;
    if (!this.#ownsLines) {
      const blanks = indentOf(text.slice(this.#end, source.endOfLine(this.#end)));
      return { start: symbol.docStart, end: this.#end + blanks.length, text: "" };
    }
    const [start, end] = [
      source.startOfLine(symbol.docStart),
      Math.min(text.length, this.#endWithComment()! + 1),
    ];
    const { above, below, lineAbove, lineBelow } = this.#surroundings();
    if (source.grammar === "python" && this.#isOnlyStatement()) {
      return { start: symbol.docStart, end: this.#endWithComment()!, text: "pass" };
    }
    // One of the two runs of blank lines goes. At the edge of a block, the one that stays is that at the edge.
    const isFirst = lineAbove === "" || /[{:(]$|^<script\b/.test(lineAbove);
    const isLast = lineBelow === "" || /^([})]|<\/script)/.test(lineBelow);
    const keepsAbove = !isLast && (isFirst || above > below);
    if (keepsAbove) return { start, end: end + below, text: "" };
    const lacksFinalNewline = end === text.length && !text.endsWith("\n");
    return { start: Math.max(0, start - above - (lacksFinalNewline ? 1 : 0)), end, text: "" };
  }

  /** Whether a Python block would be left empty. */
  #isOnlyStatement(): boolean {
    const { source, symbol } = this;
    const isCode = (line: string): boolean => !/^\s*(#|$)/.test(line);
    const before = source.text.slice(0, source.startOfLine(symbol.docStart)).split("\n").findLast(isCode) ??
      "";
    const after = source.text.slice(source.endOfLine(symbol.end)).split("\n").find(isCode) ?? "";
    return /:\s*(#.*)?$/.test(before) && indentOf(after).length < this.#margin.length;
  }

  /** What parts new code from the symbol: as many blank lines as is usual there. */
  #gap(code: string): string {
    const { source, symbol } = this;
    if (!this.#ownsLines) return /\n|\/\/|#/.test(code) ? `\n${this.#margin}` : " ";
    const { above, below } = this.#surroundings();
    const isBlock = code.includes("\n") || source.slice(symbol).includes("\n");
    const isOutermostPython = source.grammar === "python" && this.#margin === "" && isBlock;
    const isSetApart = isBlock || (above > 0 && below > 0);
    return "\n".repeat(isOutermostPython ? 3 : isSetApart ? 2 : 1) + this.#margin;
  }

  /** The lengths of the blank lines around the symbol, and the trimmed lines beyond them. */
  #surroundings(): { above: number; below: number; lineAbove: string; lineBelow: string } {
    const { source, source: { text } } = this;
    const [start, end] = [source.startOfLine(this.symbol.docStart), source.endOfLine(this.#end) + 1];
    const before = text.slice(0, start).trimEnd();
    const [, blanks, lineBelow] = text.slice(end).match(/^((?:[ \t]*\n)*)(.*)/)!;
    return {
      above: before === "" ? start : start - source.endOfLine(before.length) - 1,
      below: blanks.length,
      lineAbove: before.slice(before.lastIndexOf("\n") + 1).trim(),
      lineBelow: lineBelow.trim(),
    };
  }

  get #startsLine(): boolean {
    const { docStart } = this.symbol;
    return this.source.startOfLine(docStart) + this.#margin.length === docStart;
  }

  get #ownsLines(): boolean {
    return this.#startsLine && this.#endWithComment() !== undefined;
  }

  /** The end of its last line, if at most a comment follows it there. */
  #endWithComment(): number | undefined {
    const end = this.source.endOfLine(this.#end);
    const rest = this.source.text.slice(this.#end, end).trim();
    const comment = this.source.grammar === "python" ? /^#/ : /^\/\/|^\/\*((?!\*\/).)*\*\/$/;
    return rest === "" || comment.test(rest) ? end : undefined;
  }
}
