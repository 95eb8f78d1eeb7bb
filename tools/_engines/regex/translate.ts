import { ToolError } from "../../../policy/_base/errors.ts";
import { shorten } from "../../../policy/_base/text.ts";
import { classBody, literal, type RegexDialect } from "./classes.ts";

export interface Translation {
  source: string;
  ignoreCase: boolean;
  /** It needs a backtracking engine: for ripgrep, PCRE2. */
  backtracks: boolean;
  groupCount: number;
  groupNumbers: Record<string, number>;
}

const CONTROL_ESCAPES: Record<string, number> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };

/**
 * Rewrites a Python regex for another engine, so that it means the same there. Group N is named `${prefix}N`.
 * For ripgrep the subject is one line; for JavaScript, with the `u` flag, it is any text with LF endings.
 */
export function translate(pattern: string, flags: string, dialect: RegexDialect, prefix = "g"): Translation {
  if (!/^[imsxau\s,|]*$/i.test(flags)) {
    throw new ToolError(
      "invalid_arguments",
      `Unknown regex flag in "${flags}".`,
      "The flags are i, m, s, x and a.",
    );
  }
  return new Translator(pattern, flags.toLowerCase(), dialect, prefix).run();
}

class Translator {
  #at = 0;
  #backtracks = false;
  #groupCount = 0;
  #atomicCount = 0;
  #lookbehinds = 0;
  readonly #groupNumbers: Record<string, number> = Object.create(null);

  constructor(
    private readonly pattern: string,
    private flags: string,
    private readonly dialect: RegexDialect,
    private readonly prefix: string,
  ) {}

  run(): Translation {
    for (let inline; (inline = this.#take(/\(\?([imsxau]+)\)/y));) this.flags += inline[1];
    const source = this.#alternatives();
    if (this.#at < this.pattern.length) this.#fail("unbalanced )");
    const ignoreCase = this.flags.includes("i");
    return {
      source,
      ignoreCase,
      backtracks: this.#backtracks,
      groupCount: this.#groupCount,
      groupNumbers: this.#groupNumbers,
    };
  }

  #fail(problem: string): never {
    const cause = `Regex syntax error in "${
      shorten(this.pattern, 200)
    }" at position ${this.#at}: ${problem}.`;
    throw new ToolError(
      "invalid_arguments",
      cause,
      "The dialect is Python's. Put a backslash before a literal ( ) [ . * + or ?.",
    );
  }

  #take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.#at;
    const match = sticky.exec(this.pattern);
    if (match) this.#at = sticky.lastIndex;
    return match;
  }

  #skipComments(): void {
    while (
      this.#take(/\(\?#[^)]*\)/y) || (this.flags.includes("x") && this.#take(/[ \t\n\r\f\v]+|#[^\n]*/y))
    );
  }

  #alternatives(): string {
    let source = "";
    for (
      this.#skipComments();
      this.#at < this.pattern.length && this.pattern[this.#at] !== ")";
      this.#skipComments()
    ) {
      source += this.#take(/\|/y) ? "|" : this.#anchor() ?? this.#repeated(this.#atom());
    }
    return source;
  }

  #quantifier(): string | undefined {
    const [whole, least, comma, most] = this.#take(/[*+?]|\{(?!\})(\d*)(,?)(\d*)\}/y) ?? [];
    if (least === undefined) return whole;
    if (most && Number(most) < Number(least)) this.#fail("the least repeat is above the most");
    return `{${least || 0}${comma}${most}}`;
  }

  #repeated(atom: string): string {
    this.#skipComments();
    const quantifier = this.#quantifier();
    if (quantifier === undefined) return atom;
    if (this.#lookbehinds > 0 && !/^\{\d+\}$/.test(quantifier)) {
      this.#fail("a look-behind must have a fixed width");
    }
    const repeated = (/^\(\?<?[=!]/.test(atom) ? `(?:${atom})` : atom) + quantifier;
    return this.#take(/\+/y) ? this.#atomic(repeated) : repeated + (this.#take(/\?/y) ? "?" : "");
  }

  #atomic(source: string): string {
    this.#backtracks = true;
    const name = `atomic${++this.#atomicCount}`;
    return this.dialect === "js" ? `(?:(?=(?<${name}>${source}))\\k<${name}>)` : `(?>${source})`;
  }

  #anchor(): string | undefined {
    const token = this.#take(/[$^]|\\[AZbB]/y)?.[0];
    if (token === undefined) return undefined;
    if (token === "\\b" || token === "\\B") {
      this.#backtracks = true;
      const word = `[${classBody("w", this.flags.includes("a"), this.dialect)}]`;
      const [afterWord, afterOther] = token === "\\b" ? ["!", "="] : ["=", "!"];
      return `(?:(?<=${word})(?${afterWord}${word})|(?<!${word})(?${afterOther}${word}))`;
    }
    const isStart = token === "^" || token === "\\A";
    if (this.dialect === "ripgrep" || token.length === 2) return isStart ? "^" : "$";
    if (this.flags.includes("m")) return isStart ? "(?<![^\\n])" : "(?![^\\n])";
    return isStart ? "^" : "(?=\\n?$)";
  }

  #atom(): string {
    if (this.#quantifier() !== undefined) this.#fail("nothing to repeat");
    if (this.#take(/\(/y)) return this.#group();
    if (this.#take(/\[/y)) return this.#set();
    if (this.#take(/\./y)) {
      return this.dialect === "ripgrep" ? "." : this.flags.includes("s") ? "[^]" : "[^\\n]";
    }
    const number = this.#take(/\\(?![0-7]{3})([1-9]\d?)/y)?.[1];
    if (number) return this.#backreference(Number(number));
    const member = this.#member();
    return typeof member === "number" ? literal(member, this.dialect) : `[${member}]`;
  }

  #backreference(group: number | undefined): string {
    if (!group || group > this.#groupCount) this.#fail("a reference to a group that does not exist");
    this.#backtracks = true;
    return `\\k<${this.prefix}${group}>`;
  }

  #group(): string {
    const referenced = this.#take(/\?P=([^)]+)\)/y)?.[1];
    if (referenced) return this.#backreference(this.#groupNumbers[referenced]);
    const look = this.#take(/\?(<?)[=!]/y);
    if (look) {
      this.#backtracks = true;
      this.#lookbehinds += look[1].length;
      const body = this.#groupBody();
      this.#lookbehinds -= look[1].length;
      return `(${look[0]}${body})`;
    }
    if (this.#take(/\?>/y)) return this.#atomic(this.#groupBody());
    const scoped = this.#take(/\?([imsxau]*)(?:-([imsx]+))?:/y);
    if (scoped) return this.#scopedGroup(scoped[1], scoped[2] ?? "");
    const name = this.#take(/\?P?<([\p{L}_][\p{L}\p{N}_]*)>/uy)?.[1];
    if (this.#take(/\?[imsxau]+\)/y)) this.#fail("flags must stand at the start");
    if (!name && this.#take(/\?/y)) this.#fail("an unknown or unsupported (? extension");
    if (name && name in this.#groupNumbers) this.#fail(`a second group named ${name}`);
    const number = ++this.#groupCount;
    if (name) this.#groupNumbers[name] = number;
    return `(?<${this.prefix}${number}>${this.#groupBody()})`;
  }

  #scopedGroup(on: string, off: string): string {
    const outer = this.flags;
    this.flags = [...outer + on].filter((flag) => !off.includes(flag)).join("");
    const body = this.#groupBody();
    this.flags = outer;
    return `(?${off.includes("i") ? "-i" : on.includes("i") ? "i" : ""}:${body})`;
  }

  #groupBody(): string {
    const body = this.#alternatives();
    if (!this.#take(/\)/y)) this.#fail("missing )");
    return body;
  }

  #set(): string {
    const negation = this.#take(/\^/y) ? "^" : "";
    let body = "";
    do {
      if (this.#at >= this.pattern.length) this.#fail("missing ]");
      const from = this.#member();
      if (this.#take(/-(?=[^\]])/y)) {
        const to = this.#member();
        if (typeof from !== "number" || typeof to !== "number" || to < from) {
          this.#fail("a bad character range");
        }
        body += `${literal(from, this.dialect)}-${literal(to, this.dialect)}`;
      } else body += typeof from === "number" ? literal(from, this.dialect) : from;
    } while (!this.#take(/\]/y));
    return `[${negation}${body}]`;
  }

  /** One character's code, or the body of a class such as `\d`. */
  #member(): number | string {
    const plain = this.#take(/[^\\]|\\([^a-zA-Z0-9])/uy);
    if (plain) return (plain[1] ?? plain[0]).codePointAt(0)!;
    const numeric = this.#take(
      /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0-7]{1,3}))/y,
    );
    if (numeric) {
      return numeric[4] ? parseInt(numeric[4], 8) : parseInt(numeric[1] ?? numeric[2] ?? numeric[3], 16);
    }
    const letter = this.#take(/\\(.?)/y)![1];
    if (/[dsw]/i.test(letter)) return classBody(letter, this.flags.includes("a"), this.dialect);
    // Outside brackets, \b has already been taken as a boundary.
    return letter === "b" ? 8 : CONTROL_ESCAPES[letter] ?? this.#fail(`bad escape \\${letter}`);
  }
}
