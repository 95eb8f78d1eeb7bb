import * as z from "zod";
import { toToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { Pacer } from "#base/async/waiting.ts";
import { rare } from "../../fields.ts";
import type { Context } from "../../tool.ts";
import { candidateFiles } from "../../_engines/search/candidates.ts";
import { Selection, selectionFields } from "../../_engines/search/selection.ts";
import { globOf, grammarOf, type Language, LANGUAGES } from "../../_engines/syntax/languages.ts";
import { readSource, type Source } from "../../_engines/syntax/source.ts";

/** Files are read and parsed this many at a time, which bounds the memory. */
const FILES_PER_BATCH = 1000;
const MAX_NAMED = 3;

export const encodingField = rare(z.string().default("utf-8"));

export const sourceFields = {
  exclude_globs: rare(selectionFields.exclude_globs),
  respect_common_ignores: selectionFields.respect_common_ignores,
  encoding: encodingField,
};

export interface SourceSpec extends z.output<z.ZodObject<typeof sourceFields>> {
  path: string;
  language?: Language;
}

/** The source files that a call works on: one named file, or those of a folder that are not ignored or denied. */
export class SourceFiles {
  readonly selection: Selection;
  readonly #skipped: string[] = [];
  readonly #lossy: string[] = [];

  constructor(readonly spec: SourceSpec, private readonly ctx: Context) {
    const { path, exclude_globs, respect_common_ignores, language } = spec;
    const selected = {
      path,
      exclude_globs,
      respect_common_ignores,
      pattern: globOf(language),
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
      // A named file is read as the named language, whatever its ending.
      const isOfLanguage = !language || LANGUAGES[language].some((ending) => path.endsWith(`.${ending}`));
      try {
        const source = await readSource(path, shown, {
          encoding,
          grammar: isOfLanguage ? grammarOf(path) : language,
        });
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

  async *readInBatches(files: string[]): AsyncGenerator<Source[]> {
    for (let done = 0; done < files.length; done += FILES_PER_BATCH) {
      this.ctx.progress(done, files.length, "parsing");
      yield await this.read(files.slice(done, done + FILES_PER_BATCH));
    }
  }

  skip(reason: string): void {
    this.#skipped.push(reason);
  }

  get skippedAny(): boolean {
    return this.#skipped.length + this.selection.problems.length > 0;
  }

  /** Warns of the files that were left out or read in part. */
  warn(): void {
    const { ctx } = this;
    const named = (items: string[], separator: string): string =>
      items.slice(0, MAX_NAMED).join(separator) + (items.length > MAX_NAMED ? `${separator}...` : "");
    const skipped = [...this.#skipped, ...new Set(this.selection.problems)];
    if (skipped.length > 0) ctx.warn(`Skipped ${counted(skipped.length, "file")}: ${named(skipped, " ")}`);
    if (this.#lossy.length === 0) return;
    ctx.warn(
      `Not valid ${this.spec.encoding}, so some characters stand as U+FFFD: ${named(this.#lossy, ", ")}. ` +
        `Name the real encoding, as in ${ctx.view.args({ encoding: "gbk" })}.`,
    );
  }
}

/** Whether a relative path is that of a test, an example, a build script, or generated or vendored code. */
export function isSecondary(file: string): boolean {
  const folder =
    /(^|\/)(_*(tests?|specs?|mocks?)_*|testdata|fixtures|examples?|samples?|benchmarks?|vendor|third_party|dist|build|node_modules)\//i;
  return folder.test(file) ||
    /(^|\/)test_|[._](test|spec|d|pb)\.\w+$|\.(gradle\.kts|config\.\w+)$|Tests?[./]/.test(file);
}
