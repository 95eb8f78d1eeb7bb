import { ToolError, toToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import type { Plan } from "../../_engines/transaction/plan.ts";
import { openTextFile, saveSplices } from "../../_engines/transaction/text_file.ts";
import type { Source } from "../../_engines/syntax/source.ts";
import { diffOfSplices, SHORT_DIFF_LINES } from "../../_engines/text/diff.ts";
import { fitSplices, withLf } from "../../_engines/text/splice.ts";
import { type FileMatches, PatternSearch } from "./pattern_search.ts";
import { RewriteTemplate, type Rewritten } from "./rewrite_template.ts";
import type { SourceSpec } from "./source_files.ts";

/** Enough diff to confirm a rewrite that was made. A dry run may fill the reply. */
const CONFIRMING_BYTES = 3000;
const MAX_NAMED = 10;

export interface RewriteSpec extends SourceSpec {
  pattern: string;
  rewrite: string;
  expected_count?: number;
  dry_run: boolean;
}

export interface RewrittenFile {
  path: string;
  replacements: number;
  diff?: string;
}

/** Works a rewrite out on a plan. */
export class RewritePlanner {
  readonly files: RewrittenFile[] = [];
  readonly #search: PatternSearch;
  readonly #template: RewriteTemplate;
  /** The matches from which the rewrite would drop something. */
  readonly #leftAlone: string[] = [];
  readonly #visited = new Set<string>();
  #diffRoom: number;

  constructor(
    private readonly plan: Plan,
    private readonly spec: RewriteSpec,
    private readonly ctx: Context,
  ) {
    this.#search = new PatternSearch(spec, ctx);
    this.#template = new RewriteTemplate(spec.rewrite, spec.pattern);
    this.#diffRoom = spec.dry_run ? ctx.budget : CONFIRMING_BYTES;
  }

  get replacements(): number {
    return this.files.reduce((sum, file) => sum + file.replacements, 0);
  }

  /** Throws if nothing matches, or not as often as expected. */
  async run(): Promise<this> {
    for await (const found of this.#search.batches()) {
      const batch = found.map((file) => this.#withoutUncovered(file)).filter(({ matches }) =>
        matches.length > 0
      );
      for (const [index, rewritten] of (await this.#template.applyTo(batch, this.ctx.signal)).entries()) {
        await this.#save(batch[index].source, rewritten).catch((thrown) => {
          const error = toToolError(thrown);
          if (this.#search.files.isOneFile || error.code !== "encoding") throw error;
          this.#search.files.skip(error.message);
        });
      }
    }
    this.#search.finish();
    if (this.#leftAlone.length > 0) {
      this.ctx.warn(
        `Left ${
          counted(this.#leftAlone.length, "match", "matches")
        } alone, because the rewrite would drop code or ` +
          `a comment that the pattern does not cover: ${
            listed(this.#leftAlone)
          }. Extend the pattern for those.`,
      );
    }
    await this.#requireCount();
    return this;
  }

  #withoutUncovered({ source, matches }: FileMatches): FileMatches {
    const whole = matches.filter((match) => {
      const token = this.#search.uncovered(source, match);
      if (token) {
        this.#leftAlone.push(`${this.ctx.view.path(source.path)}:${source.lineAt(match.start)} (${token})`);
      }
      return !token;
    });
    return { source, matches: whole };
  }

  async #save({ path, text }: Source, { splices, count }: Rewritten): Promise<void> {
    const file = await openTextFile(this.plan, path, this.spec.encoding);
    // The names of a hard-linked file are one file.
    if (this.#visited.has(file.real)) return;
    this.#visited.add(file.real);
    if (withLf(file.raw) !== text) {
      throw new ToolError(
        "conflict",
        `${file.shown} changed meanwhile, so nothing was rewritten.`,
        "Try again.",
      );
    }
    const fitted = [...fitSplices(file.raw, splices)];
    const changes = fitted.some(({ start, end, text }) => file.raw.slice(start, end) !== text);
    if (changes) await saveSplices(this.plan, file, fitted, this.ctx.signal);
    const lines = this.#diffRoom === Infinity ? Infinity : SHORT_DIFF_LINES;
    const diff = this.#diffRoom > 0 ? diffOfSplices(file.raw, fitted, lines) : "";
    this.#diffRoom -= diff.length;
    this.files.push({ path, replacements: count, ...diff && { diff } });
  }

  async #requireCount(): Promise<void> {
    const { replacements, spec: { expected_count }, ctx: { view } } = this;
    if (replacements === (expected_count ?? (replacements || 1))) return;
    if (replacements === 0) {
      if (this.#leftAlone.length > 0 || this.#search.files.skippedAny) {
        throw new ToolError("no_match", "Nothing was rewritten; the warnings say what was left out.");
      }
      throw new ToolError("no_match", "The pattern matches nothing.", await this.#search.explanation());
    }
    const counts = this.files.map((file) => `${view.path(file.path)} has ${file.replacements}`);
    throw new ToolError(
      "conflict",
      `The pattern matches ${counted(replacements, "time")}, not ${expected_count}: ${listed(counts)}.`,
      `Nothing was changed. ${view.tool("code_search")} shows the matches.`,
    );
  }
}

function listed(items: string[]): string {
  return items.slice(0, MAX_NAMED).join(", ") + (items.length > MAX_NAMED ? " and more" : "");
}
