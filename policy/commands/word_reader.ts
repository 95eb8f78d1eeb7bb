// The half of the script reader that reads one word: its quotes, escapes, variables and nested commands.
import type { Piece, Step, Word } from "./steps.ts";
import type { ShellDialect } from "./words.ts";

interface Spelling {
  escape: string;
  /** A run of characters that mean nothing special, outside quotes and inside double quotes. */
  plain: RegExp;
  plainInQuotes: RegExp;
  endsWord: RegExp;
  /** The name is in the first group that matched. */
  variable: RegExp;
}

const SPELLINGS: Record<ShellDialect, Spelling> = {
  posix: {
    escape: "\\",
    plain: /[^ \t\r\n;&|<>()'"`$\\]+/y,
    plainInQuotes: /[^"`$\\]+/y,
    endsWord: /[ \t\r\n;&|<>()]/,
    variable: /\$([A-Za-z_]\w*|[\d@*#?$!-])/y,
  },
  powershell: {
    escape: "`",
    plain: /[^ \t\r\n;&|<>(){},'"`$]+/y,
    plainInQuotes: /[^"`$]+/y,
    endsWord: /[ \t\r\n;&|<>)},]/,
    variable: /\$(?:((?:env:)?\w+)|\{([^{}]{1,200})\})/iy,
  },
  cmd: {
    escape: "^",
    plain: /[^ \t\r\n&|<>()"^%]+/y,
    plainInQuotes: /[^"%\n]+/y,
    endsWord: /[ \t\r\n&|<>()]/,
    variable: /%([A-Za-z_][\w()]{0,100})%/y,
  },
};

/** Deeper brackets are read as if they were not nested, so that no script overflows the stack. */
export const MAX_DEPTH = 24;

export abstract class WordReader {
  protected at = 0;
  /** False once something was met that a shell would reject, or that is not followed here. */
  isUnderstood = true;
  readonly #spelling: Spelling;

  constructor(
    protected readonly text: string,
    protected readonly dialect: ShellDialect,
    protected depth = 0,
  ) {
    this.#spelling = SPELLINGS[dialect];
  }

  /** Reads steps up to `closer`, and passes over it. */
  protected abstract readSteps(closer?: string): Step[];

  /** Reads a part of the script, such as a here-document, with a reader of its own. */
  protected abstract readApart<Value>(text: string, read: (reader: this) => Value): Value | undefined;

  /** Passes over what a sticky pattern matches here. */
  protected take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  protected readWord(): Word {
    const word: Word = [];
    const { plain, endsWord } = this.#spelling;
    while (this.at < this.text.length) {
      const run = this.take(plain)?.[0];
      if (run) word.push({ kind: "text", text: run, isQuoted: false });
      const char = this.text[this.at];
      if (char === undefined || endsWord.test(char)) break;
      // In cmd, a backslash does not escape a quote. `rd /s \"a b\"` therefore names the root of the drive.
      if (this.dialect === "cmd" && run === "\\" && word.length === 1 && char === '"') break;
      const isFirst = word.length === 0;
      if (char === '"') {
        this.at++;
        this.readQuoted(word, '"');
      } else if (char === "'") word.push(this.#readLiteral());
      else word.push(this.#readSpecial(false));
      // PowerShell ends an argument that began with a quote at the closing quote.
      if (this.dialect === "powershell" && isFirst && (char === '"' || char === "'")) break;
    }
    return word;
  }

  /** Reads text as between double quotes. Without a `closer` it reads to the end. */
  protected readQuoted(word: Word, closer?: string): Word {
    word.push({ kind: "text", text: "", isQuoted: true });
    while (this.at < this.text.length) {
      const run = this.take(this.#spelling.plainInQuotes)?.[0];
      if (run) word.push({ kind: "text", text: run, isQuoted: true });
      else if (this.dialect === "cmd" && this.text[this.at] === "\n") return word;
      else if (this.text[this.at] !== closer) word.push(this.#readSpecial(true));
      else if (this.text[++this.at] === closer && this.dialect === "powershell") {
        word.push({ kind: "text", text: this.text[this.at++], isQuoted: true });
      } else return word;
    }
    if (closer) this.isUnderstood = false;
    return word;
  }

  /** Passes over brackets with all that is nested in them, and gives the text inside the outermost. */
  protected skipBrackets(open: string, close: string): string {
    const start = this.at;
    let depth = 0;
    do {
      const char = this.text[this.at++];
      depth += char === open ? 1 : char === close ? -1 : 0;
    } while (depth > 0 && this.at < this.text.length);
    const inside = this.text.slice(start + 1, this.at - 1);
    if (depth > 0 || /\$\(|`/.test(inside)) this.isUnderstood = false;
    return inside;
  }

  /** Commands that began at `start`, and go on from here to `closer`. */
  protected readCommands(start: number, closer: string, isQuoted = false): Piece {
    const steps = this.readSteps(closer);
    return { kind: "commands", text: this.text.slice(start, this.at), isQuoted, steps };
  }

  #readLiteral(): Piece {
    const found = this.take(this.dialect === "posix" ? /'([^']*)('?)/y : /'([^']*(?:''[^']*)*)('?)/y)!;
    if (!found[2]) this.isUnderstood = false;
    return { kind: "text", text: found[1].replaceAll("''", "'"), isQuoted: true };
  }

  /** An escape, a variable, nested commands, or else one character that stands for itself. */
  #readSpecial(isQuoted: boolean): Piece {
    const start = this.at;
    if (this.text[start] === this.#spelling.escape) return this.#readEscape(isQuoted);
    const variable = this.take(this.#spelling.variable);
    if (variable) return { kind: "variable", text: variable[0], isQuoted, name: variable[1] ?? variable[2] };
    const piece = this.dialect === "posix" ? this.#readPosixExpansion(isQuoted) : undefined;
    if (piece) return piece;
    const opener = this.dialect !== "cmd" && this.take(/\$?\(|\{/y)?.[0];
    if (opener) return this.readCommands(start, opener === "{" ? "}" : ")", isQuoted);
    return { kind: "text", text: this.text[this.at++], isQuoted };
  }

  #readEscape(isQuoted: boolean): Piece {
    if (this.take(/.\r?\n/y)) return { kind: "text", text: "", isQuoted };
    const [both, char] = this.take(/.(.?)/sy)!;
    const keepsBackslash = isQuoted && this.dialect === "posix" && !'$`"\\'.includes(char);
    return { kind: "text", text: keepsBackslash ? both : char, isQuoted: true };
  }

  #readPosixExpansion(isQuoted: boolean): Piece | undefined {
    const start = this.at;
    const written = (): string => this.text.slice(start, this.at);
    if (this.take(/\$(?=\(\()/y)) {
      this.skipBrackets("(", ")");
      return { kind: "variable", text: written(), isQuoted, name: "" };
    }
    if (this.take(/\$(?=\{)/y)) {
      const [, name, modifier, rest] = this.skipBrackets("{", "}").match(/^(\w*)(:?[-=?+]|.?)(.*)$/s)!;
      const operand = this.readApart(rest.replace(/^"(.*)"$/s, "$1"), (reader) => reader.readQuoted([]));
      return { kind: "variable", text: written(), isQuoted, name, modifier, operand };
    }
    const escaped = !isQuoted && this.take(/\$'([^'\\]*(?:\\.[^'\\]*)*)'?/sy);
    if (escaped) {
      const text = escaped[1].replace(
        /\\([nt'\\])/g,
        (_, char) => ({ n: "\n", t: "\t" }[char as "n"] ?? char),
      );
      return { kind: "text", text, isQuoted: true };
    }
    const inTicks = this.take(/`([^`\\]*(?:\\.[^`\\]*)*)(`?)/sy);
    if (!inTicks) return undefined;
    if (!inTicks[2]) this.isUnderstood = false;
    const steps = this.readApart(inTicks[1].replace(/\\([`$\\])/g, "$1"), (reader) => reader.readSteps());
    return { kind: "commands", text: written(), isQuoted, steps: steps ?? [] };
  }
}
