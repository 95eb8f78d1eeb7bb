// The one reader of scripts for POSIX shells, cmd and PowerShell. It goes through the text once and never fails:
// it reads common scripts rather than the whole grammar, and says when it met something else.
import { emptyStep, type Redirection, type Step, textOf, type Word } from "./steps.ts";
import { MAX_DEPTH, WordReader } from "./word_reader.ts";
import type { ShellDialect } from "./words.ts";

export interface Script {
  text: string;
  dialect: ShellDialect;
}

export function parseScript({ text, dialect }: Script): { steps: Step[]; isUnderstood: boolean } {
  const reader = new ScriptReader(text, dialect);
  return { steps: reader.readSteps(), isUnderstood: reader.isUnderstood };
}

interface Grammar {
  /** White space and comments. */
  gap: RegExp;
  link: RegExp;
  redirection: RegExp;
  /** What may stand before a command, and means nothing here. */
  keyword: RegExp;
  /** The name is in the first group. */
  assignment?: RegExp;
}

const GRAMMARS: Record<ShellDialect, Grammar> = {
  posix: {
    gap: /[ \t\r]+|\\\r?\n|#[^\n]*/y,
    link: /\n|&&|\|\||\|&?|;;&?|;&?|&(?!>)/y,
    redirection: /(?:\d{1,3}|&)?(?:<<<|<<-?|<[>&]|>[>|&]|[<>](?!\())/y,
    keyword: /(?:if|then|elif|else|fi|while|until|!)(?![^\s;&|<>()])/y,
    assignment: /([A-Za-z_]\w{0,200})\+?=/y,
  },
  powershell: {
    gap: /[ \t\r,]+|`\r?\n|<#[^]*?(?:#>|$)|#[^\n]*/y,
    link: /\n|&&|\|\|?|;|&/y,
    redirection: /[\d*]?(?:>[>&]?|<)/y,
    keyword: /\.(?=[ \t])/y,
    assignment: /\$((?:env:)?\w{1,200})[ \t]{0,40}=[ \t]*/iy,
  },
  cmd: {
    gap: /[ \t\r]+|\^\r?\n/y,
    link: /\n|&&?|\|\|?/y,
    redirection: /\d?(?:>[>&]?|<)/y,
    keyword:
      /@|(?:rem\b|::)[^\n]*|(?:if +(?:\/i +)?(?:not +)?(?:(?:exist|defined|errorlevel) +|(?=\S{1,200}==))(?:"[^"\n]*"|[^\s"])+|do|else|call|start(?: +\/\w+)*)(?=[\s(])/iy,
  },
};

const POSIX_FUNCTION = /(?:function +[\w:.-]+(?: *\(\))?|[\w:.-]{1,100} {0,9}\(\))\s*/y;
const POSIX_OPENER = /(?:\{|do)(?=\s)/y;
const POSIX_CLOSER = /(?:\}|done|esac)(?![^\s;&|<>)])/y;
const CASE_PATTERN = /\(? ?(?: ?\| ?|[^()\s"'|]|"[^"\n]*"|'[^'\n]*'){1,500} *\)/y;
const HERE_STRING = /@(['"])\r?\n([^]*?)(?:\r?\n\1@|$)/y;

class ScriptReader extends WordReader {
  readonly #grammar = GRAMMARS[this.dialect];
  /** Here-documents whose text begins on the next line. */
  #awaited: Redirection[] = [];

  override readSteps(closer?: string): Step[] {
    if (this.depth >= MAX_DEPTH) {
      this.isUnderstood = false;
      return [];
    }
    this.depth++;
    const steps: Step[] = [];
    let expectsPattern = closer === "esac";
    for (this.#skipGap(); this.at < this.text.length; this.#skipGap()) {
      const closing = this.#takeCloser();
      if (closing && closing === closer) {
        this.depth--;
        return steps;
      }
      if (closing) this.isUnderstood = false;
      else if (expectsPattern && this.take(CASE_PATTERN)) expectsPattern = false;
      else {
        const step = this.#readStep();
        step.link = this.#readLink();
        if (closer === "esac" && /^;[;&]/.test(step.link)) expectsPattern = true;
        if (step.group || step.words.length + step.assignments.length + step.redirections.length > 0) {
          steps.push(step);
        }
      }
    }
    if (closer) this.isUnderstood = false;
    this.depth--;
    return steps;
  }

  protected override readApart<Value>(text: string, read: (reader: this) => Value): Value | undefined {
    const reader = new ScriptReader(text, this.dialect, this.depth + 1);
    const value = this.depth < MAX_DEPTH ? read(reader as this) : undefined;
    this.isUnderstood &&= value !== undefined && reader.isUnderstood;
    return value;
  }

  #skipGap(): void {
    while (this.take(this.#grammar.gap));
  }

  #takeCloser(): string | undefined {
    const char = this.text[this.at];
    if (char === ")" || (char === "}" && this.dialect === "powershell")) return this.text[this.at++];
    return this.dialect === "posix" ? this.take(POSIX_CLOSER)?.[0] : undefined;
  }

  #readLink(): string {
    const link = this.take(this.#grammar.link)?.[0] ?? "";
    if (link !== "\n") return link;
    for (const redirection of this.#awaited.splice(0)) this.#readHereDocument(redirection);
    return "";
  }

  #readStep(): Step {
    const step = emptyStep();
    const { words } = step;
    while (this.take(this.#grammar.keyword)) this.#skipGap();
    const isFunction = this.dialect === "posix" && this.take(POSIX_FUNCTION);
    step.group = this.#readGroup();
    if (isFunction && step.group) step.group.kind = "function";
    // In `[[ a < b && c ]]` the operators are words.
    let isInTest = false;
    for (this.#skipGap(); this.at < this.text.length; this.#skipGap()) {
      if (isInTest && this.take(/[&|<>()]+/y)) continue;
      if (this.#readRedirection(step)) continue;
      if (step.group || this.#isAtEndOfStep()) break;
      if (words.length === 0 && this.#readAssignment(step)) continue;
      if (this.dialect === "cmd" && this.text[this.at] === "(") break;
      words.push(this.#readArgument());
      if (this.dialect !== "posix") continue;
      const last = textOf(words.at(-1)!);
      isInTest = isInTest ? last !== "]]" : words.length === 1 && last === "[[";
      if (words.length === 3 && last === "in" && textOf(words[0]) === "case") {
        step.group = { steps: this.readSteps("esac"), kind: "block" };
      }
    }
    return step;
  }

  #isAtEndOfStep(): boolean {
    const char = this.text[this.at];
    return "\n&|)".includes(char) || (char === ";" && this.dialect !== "cmd") ||
      (char === "}" && this.dialect === "powershell");
  }

  #readGroup(): Step["group"] {
    const isPosix = this.dialect === "posix";
    if (this.dialect === "powershell" || (isPosix && this.text.startsWith("((", this.at))) return undefined;
    if (this.take(/\(/y)) return { steps: this.readSteps(")"), kind: isPosix ? "subshell" : "block" };
    const opener = isPosix && this.take(POSIX_OPENER)?.[0];
    return opener ? { steps: this.readSteps(opener === "{" ? "}" : "done"), kind: "block" } : undefined;
  }

  #readArgument(): Word {
    const start = this.at;
    if (this.dialect === "posix" && this.take(/[<>]\(/y)) return [this.readCommands(start, ")")];
    if (this.dialect === "posix" && this.text[start] === "(") {
      // Arithmetic, the items of an array, or a pattern's alternatives.
      this.skipBrackets("(", ")");
      return [{ kind: "variable", text: this.text.slice(start, this.at), isQuoted: false, name: "" }];
    }
    const here = this.dialect === "powershell" && this.take(HERE_STRING);
    if (here) return this.#bodyOf(here[2], here[1] === "'");
    const word = this.readWord();
    return this.at > start ? word : [{ kind: "text", text: this.text[this.at++], isQuoted: false }];
  }

  #readAssignment(step: Step): boolean {
    const name = this.#grammar.assignment && this.take(this.#grammar.assignment)?.[1];
    if (!name) return false;
    const start = this.at;
    let value: Word;
    if (this.dialect === "posix") value = this.text[start] === "(" ? this.#readArgument() : this.readWord();
    else if (/[a-z]/i.test(this.text[start] ?? "")) {
      const steps = [this.#readStep()];
      value = [{ kind: "commands", text: this.text.slice(start, this.at), isQuoted: true, steps }];
    } else value = this.text[start] === "@" ? this.#readArgument() : this.readWord();
    step.assignments.push({ name, value });
    return true;
  }

  #readRedirection(step: Step): boolean {
    const operator = this.take(this.#grammar.redirection)?.[0];
    if (!operator) return false;
    this.take(/[ \t]*/y);
    const redirection = { operator, target: this.readWord() };
    step.redirections.push(redirection);
    if (/(?<!<)<<-?$/.test(operator)) this.#awaited.push(redirection);
    return true;
  }

  /** Puts the text of a here-document in the place of the word that ends it. */
  #readHereDocument(redirection: Redirection): void {
    const lastLine = textOf(redirection.target);
    const start = this.at;
    let end = start;
    while (this.at < this.text.length) {
      const line = this.take(/([^\n]*)\n?/y)![1].replace(/\r$/, "");
      if ((redirection.operator.endsWith("-") ? line.replace(/^\t+/, "") : line) === lastLine) break;
      end = this.at;
    }
    const isLiteral = redirection.target.some(({ isQuoted }) => isQuoted);
    redirection.target = this.#bodyOf(this.text.slice(start, end), isLiteral);
  }

  #bodyOf(text: string, isLiteral: boolean): Word {
    return (isLiteral ? undefined : this.readApart(text, (reader) => reader.readQuoted([]))) ??
      [{ kind: "text", text, isQuoted: true }];
  }
}
