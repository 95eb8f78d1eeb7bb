import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import { characterSet, classBody, type RegexDialect, type SetMember } from "./classes.ts";
import type { RegexNode } from "./tree.ts";

export interface ParsedRegex {
  tree: RegexNode;
  /** The engine is to fold case. With the flag `a` it is not: the tree then names both cases of each letter. */
  ignoreCase: boolean;
  /** It needs a backtracking engine: for ripgrep, PCRE2. */
  backtracks: boolean;
  groupCount: number;
  groupNumbers: Record<string, number>;
}

const MAX_DEPTH = 200;
const CONTROL_ESCAPES: Record<string, number> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };

const QUANTIFIERS: Record<string, [least: number, most: number]> = {
  "*": [0, Infinity],
  "+": [1, Infinity],
  "?": [0, 1],
};

/** Reads a Python regex. Its characters and anchors are spelled for the dialect, with the flags applied. */
export class Parser {
  #at = 0;
  #backtracks = false;
  #groupCount = 0;
  #lookbehinds = 0;
  #depth = 0;
  readonly #groupNumbers: Record<string, number> = Object.create(null);

  constructor(
    private readonly pattern: string,
    private flags: string,
    private readonly dialect: RegexDialect,
  ) {}

  run(): ParsedRegex {
    for (let inline; (inline = this.#take(/\(\?([imsxau]+)\)/y));) this.flags += inline[1];
    const tree = this.#alternatives();
    if (this.#at < this.pattern.length) this.#fail("unbalanced )");
    return {
      tree,
      ignoreCase: this.#folds === "unicode",
      backtracks: this.#backtracks,
      groupCount: this.#groupCount,
      groupNumbers: this.#groupNumbers,
    };
  }

  get #folds(): false | "ascii" | "unicode" {
    return this.flags.includes("i") && (this.flags.includes("a") ? "ascii" : "unicode");
  }

  #leaf(source: string, width: 0 | 1): RegexNode {
    return { kind: "leaf", source, width, folds: this.#folds === "unicode" };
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

  #alternatives(): RegexNode {
    const branches: RegexNode[][] = [[]];
    this.#skipComments();
    while (this.#at < this.pattern.length && this.pattern[this.#at] !== ")") {
      const anchor = this.#anchor();
      if (anchor) branches.at(-1)!.push(this.#leaf(anchor, 0));
      else if (this.#take(/\|/y)) branches.push([]);
      else branches.at(-1)!.push(this.#repeated(this.#atom()));
      this.#skipComments();
    }
    const parts = branches.map((parts): RegexNode => ({ kind: "sequence", parts }));
    return parts.length === 1 ? parts[0] : { kind: "choice", parts };
  }

  #quantifier(): [least: number, most: number] | undefined {
    const [whole, least, comma, most] = this.#take(/[*+?]|\{(?!\})(\d*)(,?)(\d*)\}/y) ?? [];
    if (least === undefined) return QUANTIFIERS[whole!];
    if (most && Number(most) < Number(least)) this.#fail("the least repeat is above the most");
    return [Number(least), comma ? Number(most || Infinity) : Number(least)];
  }

  #repeated(body: RegexNode): RegexNode {
    this.#skipComments();
    const quantifier = this.#quantifier();
    if (!quantifier) return body;
    const [least, most] = quantifier;
    if (this.#lookbehinds > 0 && least !== most) this.#fail("a look-behind must have a fixed width");
    const manner = this.#take(/[+?]/y)?.[0];
    const repeat: RegexNode = { kind: "repeat", least, most, lazy: manner === "?", body };
    return manner === "+" ? this.#atomic(repeat) : repeat;
  }

  #atomic(body: RegexNode): RegexNode {
    this.#backtracks = true;
    return { kind: "atomic", body };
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

  #atom(): RegexNode {
    if (this.#quantifier()) this.#fail("nothing to repeat");
    if (this.#take(/\(/y)) return this.#group();
    if (this.#take(/\[/y)) return this.#set();
    if (this.#take(/\./y)) {
      return this.#leaf(this.dialect === "ripgrep" ? "." : this.flags.includes("s") ? "[^]" : "[^\\n]", 1);
    }
    const number = this.#take(/\\(?![0-7]{3})([1-9]\d?)/y)?.[1];
    if (number) return this.#backreference(Number(number));
    const member = this.#member();
    return this.#oneOf([typeof member === "number" ? [member, member] : member], false);
  }

  #oneOf(members: SetMember[], negated: boolean): RegexNode {
    const style = {
      dialect: this.dialect,
      ascii: this.flags.includes("a"),
      ignoreCase: this.flags.includes("i"),
    };
    const source = characterSet(members, negated, style);
    this.#backtracks ||= source.includes("(?!");
    return this.#leaf(source, 1);
  }

  #backreference(number: number | undefined): RegexNode {
    if (!number || number > this.#groupCount) this.#fail("a reference to a group that does not exist");
    this.#backtracks = true;
    return { kind: "reference", number, folds: this.#folds };
  }

  #group(): RegexNode {
    const referenced = this.#take(/\?P=([^)]+)\)/y)?.[1];
    if (referenced) return this.#backreference(this.#groupNumbers[referenced]);
    const look = this.#take(/\?(<?)([=!])/y);
    if (look) {
      this.#backtracks = true;
      this.#lookbehinds += look[1].length;
      const body = this.#groupBody();
      this.#lookbehinds -= look[1].length;
      return { kind: "look", behind: look[1] === "<", negated: look[2] === "!", body };
    }
    if (this.#take(/\?>/y)) return this.#atomic(this.#groupBody());
    const scoped = this.#take(/\?([imsxau]*)(?:-([imsx]+))?:/y);
    if (scoped) return this.#scopedGroup(scoped[1], scoped[2] ?? "");
    const name = this.#take(/\?P?<([\p{L}_][\p{L}\p{N}_]*)>/uy)?.[1];
    if (this.#take(/\?[imsxau]+\)/y)) this.#fail("flags must stand at the start");
    if (!name && this.#take(/\?\(/y)) this.#fail("a conditional group is not supported");
    if (!name && this.#take(/\?/y)) this.#fail("an unknown or unsupported (? extension");
    if (name && name in this.#groupNumbers) this.#fail(`a second group named ${name}`);
    const number = ++this.#groupCount;
    if (name) this.#groupNumbers[name] = number;
    return { kind: "capture", number, body: this.#groupBody() };
  }

  #scopedGroup(on: string, off: string): RegexNode {
    const [outer, foldedOutside] = [this.flags, this.#folds === "unicode"];
    const dropped = on.includes("u") ? `${off}a` : off;
    this.flags = [...outer + on].filter((flag) => !dropped.includes(flag)).join("");
    const opening = (this.#folds === "unicode") === foldedOutside ? "(?:" : foldedOutside ? "(?-i:" : "(?i:";
    const body = this.#groupBody();
    this.flags = outer;
    return { kind: "group", opening, body };
  }

  #groupBody(): RegexNode {
    if (++this.#depth > MAX_DEPTH) this.#fail(`groups nest more than ${MAX_DEPTH} deep`);
    const body = this.#alternatives();
    if (!this.#take(/\)/y)) this.#fail("missing )");
    this.#depth--;
    return body;
  }

  #set(): RegexNode {
    const negated = this.#take(/\^/y) !== null;
    const members: SetMember[] = [];
    do {
      if (this.#at >= this.pattern.length) this.#fail("missing ]");
      const from = this.#member();
      if (this.#take(/-(?=[^\]])/y)) {
        const to = this.#member();
        if (typeof from !== "number" || typeof to !== "number" || to < from) {
          this.#fail("a bad character range");
        }
        members.push([from, to]);
      } else members.push(typeof from === "number" ? [from, from] : from);
    } while (!this.#take(/\]/y));
    return this.#oneOf(members, negated);
  }

  /** One character's code, or the letter of a class such as `\d`. */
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
    if (/[dsw]/i.test(letter)) return letter;
    // Outside brackets, \b has already been taken as a boundary.
    return letter === "b" ? 8 : CONTROL_ESCAPES[letter] ?? this.#fail(`bad escape \\${letter}`);
  }
}
