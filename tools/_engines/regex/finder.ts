import { ToolError } from "../../../policy/_base/errors.ts";
import type { Splice } from "../text/splice.ts";
import { classBody } from "./classes.ts";
import { runJob } from "./matching.ts";
import { parseTemplate, type Template } from "./template.ts";
import { translate, type Translation } from "./translate.ts";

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

/** Finds a literal or a Python regex in LF texts. Making one checks the syntax. */
export class Finder {
  readonly translation: Translation;
  readonly #regex: RegExp;
  readonly #template: Template;

  constructor(private readonly sought: Sought, replacement = "") {
    const { text, regex, flags, wholeWord } = sought;
    this.translation = translate(regex ? text : escapeRegex(text), flags, "js");
    this.#template = regex ? parseTemplate(replacement, this.translation) : [replacement];
    const { source, ignoreCase } = this.translation;
    const word = `[${classBody("w", flags.includes("a"), "js")}]`;
    try {
      this.#regex = new RegExp(
        wholeWord ? `(?<!${word})(?:${source})(?!${word})` : source,
        ignoreCase ? "giu" : "gu",
      );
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
    return this.sought.regex ? await (await import("./pool.ts")).runGuarded(job, signal) : runJob(job);
  }
}
