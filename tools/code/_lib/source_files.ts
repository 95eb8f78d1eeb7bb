import * as z from "zod";
import { toToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { Pacer, pause } from "#base/async/waiting.ts";
import { rare } from "../../fields.ts";
import type { Context } from "../../tool.ts";
import { candidateFiles, Selection, selectionFields } from "../../_engines/search/mod.ts";
import {
  CODE_ENDINGS,
  type CodeSymbol,
  describeFault,
  endingOf,
  type Grammar,
  grammarOf,
  isComponent,
  type Language,
  LANGUAGES,
  readSource,
  type Source,
  symbolsOf,
} from "../../_engines/syntax/mod.ts";
import { encodingFor, NAME_THE_ENCODING } from "../../_engines/text/mod.ts";

/** Files are read and parsed this many at a time, which bounds the memory. */
const FILES_PER_BATCH = 1000;
const MAX_NAMED = 3;

export const encodingField = rare(
  z.string().optional().describe("By default utf-8, or what the encodings setting gives"),
);

export const sourceFields = {
  exclude_globs: rare(selectionFields.exclude_globs),
  respect_common_ignores: selectionFields.respect_common_ignores,
  encoding: encodingField,
};

export interface SourceSpec extends z.output<z.ZodObject<typeof sourceFields>> {
  path: string;
  language?: Language;
  /** By default those of the language, or of all code. */
  endings?: string[];
}

/** The source files that a call works on: one named file, or those of a folder that are not ignored or denied. */
export class SourceFiles {
  readonly selection: Selection;
  readonly #skipped: string[] = [];
  readonly #lossy: string[] = [];
  readonly #faults: string[] = [];

  constructor(readonly spec: SourceSpec, private readonly ctx: Context) {
    const { path, exclude_globs, respect_common_ignores, language, endings } = spec;
    const selected = {
      path,
      exclude_globs,
      respect_common_ignores,
      pattern: "*",
      endings: endings ?? (language ? LANGUAGES[language] : CODE_ENDINGS),
      recursive: true,
    };
    this.selection = new Selection(selected, ctx);
  }

  get isOneFile(): boolean {
    return this.selection.onlyFile !== undefined;
  }

  /** Relative paths in order. With `text`, files that do not hold it may be left out. */
  list(text?: string): Promise<string[]> {
    if (text === undefined) return this.selection.files();
    return candidateFiles(this.selection, { texts: [text], regex: false, flags: "" }, this.spec.encoding);
  }

  /** In a folder, a file that cannot be parsed is left out and remembered. A named one is an error. */
  async read(files: string[]): Promise<Source[]> {
    const { ctx, spec: { encoding, language } } = this;
    const sources: Source[] = [];
    const pacer = new Pacer(ctx.signal);
    for (const file of files) {
      if (pacer.isOver) await pacer.pass();
      const path = this.selection.absolute(file);
      const shown = ctx.view.path(path);
      try {
        const source = await readSource(path, shown, {
          encoding: encodingFor(path, ctx, encoding),
          grammar: grammarFor(path, language),
        });
        if (!this.isOneFile && isComponent(path) && !isOfLanguage(source, language)) continue;
        if (source.isLossy) this.#lossy.push(shown);
        if (source.isMinified && !this.isOneFile) this.skip(`${shown} is minified.`);
        else sources.push(source);
      } catch (thrown) {
        const error = toToolError(thrown);
        if (this.isOneFile || error.code === "invalid_arguments") throw error;
        this.skip(error.message);
      }
    }
    return sources;
  }

  /** Each batch is read while the parser, which is another process, works on the one before it. */
  async *readInBatches(files: string[]): AsyncGenerator<Source[]> {
    const readFrom = (first: number): Promise<Source[]> =>
      this.read(files.slice(first, first + FILES_PER_BATCH));
    let next: Promise<Source[]> | undefined;
    for (let done = 0; done < files.length; done += FILES_PER_BATCH) {
      this.ctx.progress(done, files.length, "parsing");
      const batch = await (next ?? readFrom(done));
      next = pause(0).then(() => readFrom(done + FILES_PER_BATCH));
      // A caller that has enough never awaits it.
      next.catch(() => {});
      yield batch;
    }
  }

  /** The symbols of each source. Those that do not parse are remembered. */
  async symbolsOf(sources: Source[], withComments = false): Promise<CodeSymbol[][]> {
    const symbols = await symbolsOf(sources, { signal: this.ctx.signal, withComments });
    this.noteFaults(sources);
    return symbols;
  }

  noteFaults(sources: Source[]): void {
    for (const source of sources) {
      if (source.fault) this.#faults.push(describeFault(source, this.ctx.view.path(source.path)));
    }
  }

  skip(reason: string): void {
    this.#skipped.push(reason);
  }

  /** Whether a file was left out, or does not parse. */
  get skippedAny(): boolean {
    return this.#skipped.length + this.#faults.length + this.selection.problems.length > 0;
  }

  /** Warns of the files that were left out or read in part. */
  warn(): void {
    const { ctx } = this;
    const named = (items: string[], separator: string): string =>
      items.slice(0, MAX_NAMED).join(separator) + (items.length > MAX_NAMED ? `${separator}...` : "");
    const skipped = [...this.#skipped, ...new Set(this.selection.problems)];
    if (skipped.length > 0) ctx.warn(`Skipped ${counted(skipped.length, "file")}: ${named(skipped, " ")}`);
    if (this.#faults.length > 0) {
      const count = this.#faults.length > MAX_NAMED ? ` (${this.#faults.length} files)` : "";
      ctx.warn(`${named(this.#faults, "; ")}${count}, so the answer may lack code or have wrong lines.`);
    }
    if (this.#lossy.length === 0) return;
    ctx.warn(
      `Not valid ${
        this.spec.encoding ?? this.selection.encodings().join(" or ")
      }, so some characters stand as U+FFFD: ${named(this.#lossy, ", ")}. ` +
        ctx.view.advice(NAME_THE_ENCODING),
    );
  }
}

/** A named file is read as the named language, whatever its ending. */
function grammarFor(path: string, language: Language | undefined): Grammar | undefined {
  if (!language || LANGUAGES[language].includes(endingOf(path))) return grammarOf(path);
  return language === "vue" || language === "svelte" ? "typescript" : language;
}

/** A component's ending does not tell whether it is in TypeScript or JavaScript. */
function isOfLanguage({ grammar }: Source, language: Language | undefined): boolean {
  return (language !== "typescript" && language !== "javascript") ||
    (language === "javascript") === (grammar === "javascript");
}

export function isTest(file: string): boolean {
  return /(^|\/)(_*(tests?|specs?)_*|e2e|testdata)\//i.test(file) ||
    /(^|\/)(test_\w+\.(py|c|cc|cpp)|conftest\.py)$|[._](test|spec)\.\w+$|Tests?[./]/.test(file);
}

/** Whether a relative path is that of a test, an example, a build script, or generated or vendored code. */
export function isSecondary(file: string): boolean {
  const folder =
    /(^|\/)(_*mocks?_*|fixtures|examples?|samples?|benchmarks?|vendor|third_party|dist|build|node_modules)\//i;
  return isTest(file) || folder.test(file) || /[._](d|pb)\.\w+$|\.(gradle\.kts|config\.\w+)$/.test(file);
}
