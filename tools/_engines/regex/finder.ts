import { ToolError } from "#base/errors.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Splice } from "../text/mod.ts";
import { classBody } from "./classes.ts";
import { differsInJavaScript } from "./differences.ts";
import { matcherFor, type MatchJob } from "./matching.ts";
import { parseTemplate, type Template } from "./template.ts";
import { spell, translate, type Translation } from "./translate.ts";
import type { RegexNode } from "./tree.ts";

export interface Sought {
  text: string;
  /** The text is a Python regex, and the replacement a Python template. Otherwise both are literal. */
  regex: boolean;
  flags: string;
  wholeWord?: boolean;
}

/** A Python regex that matches exactly this text. */
export function escapeRegex(text: string): string {
  return text.replace(/[^\w\x80-\uffff]/g, "\\$&");
}

function asWholeWord(body: RegexNode, ascii: boolean): RegexNode {
  const word = `[${classBody("w", ascii, "js")}]`;
  const edge = (look: string): RegexNode => ({
    kind: "leaf",
    source: `(?${look}${word})`,
    width: 0,
    folds: false,
  });
  return { kind: "sequence", parts: [edge("<!"), { kind: "group", opening: "(?:", body }, edge("!")] };
}

/** Finds a literal or a Python regex in LF texts. Making one checks the syntax. */
export class Finder {
  readonly translation: Translation;
  readonly #regex: MatchJob["regex"];
  readonly #template: Template;

  constructor(private readonly sought: Sought, replacement = "") {
    const { text, regex, flags, wholeWord } = sought;
    this.translation = translate(regex ? text : escapeRegex(text), flags, "js");
    this.#template = regex ? parseTemplate(replacement, this.translation) : [replacement];
    const { tree: found, ignoreCase, groupCount } = this.translation;
    const tree = wholeWord ? asWholeWord(found, flags.includes("a")) : found;
    try {
      const native = new RegExp(spell(tree, "js"), ignoreCase ? "giu" : "gu");
      this.#regex = regex && differsInJavaScript(tree) ? { tree, groupCount } : native;
    } catch (error) {
      throw new ToolError(
        "invalid_arguments",
        `Regex syntax error: ${(error as Error).message.split(": ").pop()}.`,
      );
    }
  }

  /** For each text, its first `limit` matches with their replacements. */
  async find(texts: string[], limit: number, signal: AbortSignal): Promise<Splice[][]> {
    const job = { regex: this.#regex, texts, template: this.#template, limit };
    if (this.sought.regex) return await (await import("./pool.ts")).runGuarded(job, signal);
    const [matchesIn, pacer] = [matcherFor(job), new Pacer(signal)];
    const found: Splice[][] = [];
    for (const text of texts) {
      const splices: Splice[] = [];
      for (const splice of matchesIn(text)) {
        if (splices.push(splice) % 1000 === 0 && pacer.isOver) await pacer.pass();
      }
      found.push(splices);
    }
    return found;
  }
}
