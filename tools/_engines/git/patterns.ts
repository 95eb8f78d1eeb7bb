// The lines of ignore files: https://git-scm.com/docs/gitignore
import ignore, { type Ignore } from "ignore";
import { textOrNothing } from "./repository.ts";

/** An escaped character, a bracket expression or a wildcard. */
const NOT_LITERAL = /\\.?|\[.*\]|[*?]/;

/** Lines of ignore files, all written as from one folder. A later line wins. */
export class Patterns {
  #matcher?: Ignore;
  #clue?: RegExp;
  #key?: string;

  constructor(readonly lines: readonly string[], private readonly ignoresCase: boolean) {}

  /** The same for all that give the same answers. */
  get key(): string {
    return this.#key ??= [this.ignoresCase, ...this.lines].join("\n");
  }

  /** Whether they ignore a relative path, given that they do not ignore the folder that holds it. */
  match(relative: string, isFolder: boolean): boolean {
    if (this.lines.length === 0) return false;
    this.#clue ??= new RegExp(
      this.lines.filter((line) => line[0] !== "!").map(clueOf).join("|"),
      this.ignoresCase ? "i" : "",
    );
    // One regex rules out nearly every path, many times faster than the matcher tries each line.
    if (!this.#clue.test(`/${relative}`)) return false;
    this.#matcher ??= ignore({ ignorecase: this.ignoresCase, allowRelativePaths: true }).add([...this.lines]);
    return this.#matcher.ignores(isFolder ? `${relative}/` : relative);
  }
}

/** A regex for plain text that every path which the line matches must hold, if the path starts with a slash. */
function clueOf(line: string): string {
  const runs = line.replace(/^\/?/, "/").replace(/\/?\s*$/, "").split(NOT_LITERAL);
  if (runs.at(-1) && !/\s$/.test(line)) return `${RegExp.escape(runs.at(-1)!)}$`;
  return RegExp.escape(runs.reduce((longest, run) => run.length > longest.length ? run : longest));
}

/** The patterns of an ignore file in the folder `prefix`, such as "src/", as they would be written at the top. */
export function patternsIn(file: string, prefix = "", text: string = textOrNothing(file)): string[] {
  const lines = text.replace(/^\ufeff/, "").split(/\r?\n/);
  return lines.filter((line) => !/^(#|!?\s*$)/.test(line)).map((line) =>
    prefix ? fromTop(line, prefix) : line
  );
}

/**
 * All lines go into one matcher. With one for each file, the outer one would go on ignoring the contents of
 * a folder that the inner one takes back in.
 */
function fromTop(line: string, prefix: string): string {
  const [, negation, pattern] = line.match(/^(!?)(.*)/s)!;
  const start = prefix.replace(/[\\*?[]/g, "\\$&");
  return `${negation}/${start}${isAnchored(pattern) ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
}

/** Whether a pattern starts at the folder of its file, and not at any depth. */
export function isAnchored(pattern: string): boolean {
  return /\/./.test(pattern.trimEnd());
}
