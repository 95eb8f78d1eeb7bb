import { advice } from "#base/advice.ts";
import { ToolError, toToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { openTextFile, type Plan } from "../../_engines/transaction/mod.ts";
import { type NotReached, notReached, renderNotReached } from "../../_engines/search/mod.ts";
import { Source, type Span } from "../../_engines/syntax/mod.ts";
import { encodingFor, SHORT_DIFF_LINES } from "../../_engines/text/mod.ts";
import { type FileMatches, PatternSearch } from "./pattern_search.ts";
import { RewriteTemplate, type Rewritten } from "./rewrite_template.ts";
import { saveSource } from "./save_source.ts";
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
  unreached: NotReached = { not_reached_count: 0, not_reached: [] };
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
    this.#diffRoom = spec.dry_run ? ctx.page().room : CONFIRMING_BYTES;
  }

  get replacements(): number {
    return this.files.reduce((sum, file) => sum + file.replacements, 0);
  }

  get word(): string {
    return this.#search.word;
  }

  /** Throws if nothing matches, or not as often as expected. */
  async run(): Promise<this> {
    for await (const found of this.#search.batches()) {
      // Where brackets are open, a match may take in what does not belong to it.
      const batch = found.filter(({ source }) => !source.fault?.breaksStructure)
        .map((file) => this.#withoutUncovered(file)).filter(({ matches }) => matches.length > 0);
      for (const { source } of found.filter(({ source }) => source.fault?.breaksStructure)) {
        this.#search.files.skip(
          `${this.ctx.view.path(source.path)} must be repaired before it can be rewritten.`,
        );
      }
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
    this.unreached = notReached(await this.#search.notReached(), this.ctx);
    await this.#requireCount();
    return this;
  }

  #withoutUncovered({ source, matches }: FileMatches): FileMatches {
    const whole = matches.filter((match) => {
      const token = this.#search.uncovered(source, match) ?? this.#strandedOperator(source, match);
      if (token) {
        this.#leftAlone.push(`${this.ctx.view.path(source.path)}:${source.lineAt(match.start)} (${token})`);
      }
      return !token;
    });
    return { source, matches: whole };
  }

  /** To remove the call in `debug && log(a)` would give the operator the next line, where semicolons are optional. */
  #strandedOperator({ text }: Source, { start }: Span): string | undefined {
    if (this.spec.rewrite.trim() !== "") return undefined;
    return text.slice(Math.max(0, start - 200), start).match(/(?<=^|[\w)\]] ?)(&&|\|\||\?\?|=)\s*$/)?.[1];
  }

  async #save(source: Source, { splices, count }: Rewritten): Promise<void> {
    const { path, grammar, text } = source;
    const file = await openTextFile(this.plan, path, encodingFor(path, this.ctx, this.spec.encoding));
    // The names of a hard-linked file are one file.
    if (this.#visited.has(file.real)) return;
    this.#visited.add(file.real);
    if (new Source(path, grammar, file.raw).text !== text) {
      throw new ToolError(
        "conflict",
        `${file.shown} changed meanwhile, so nothing was rewritten.`,
        "Try again.",
      );
    }
    const saved = await saveSource(this.plan, file, source, splices, this.ctx.signal);
    const lines = this.#diffRoom === Infinity ? Infinity : SHORT_DIFF_LINES;
    const diff = this.#diffRoom > 0 ? saved.diff(lines) : "";
    this.#diffRoom -= diff.length;
    this.files.push({ path, replacements: count, ...diff && { diff } });
  }

  async #requireCount(): Promise<void> {
    const { replacements, spec: { expected_count }, ctx: { view } } = this;
    if (replacements === (expected_count ?? (replacements || 1))) return;
    if (replacements === 0) {
      renderNotReached(this.unreached, this.word, view).forEach(this.ctx.warn);
      if (this.#leftAlone.length > 0 || this.#search.files.skippedAny) {
        throw new ToolError("no_match", "Nothing was rewritten; the warnings say what was left out.");
      }
      throw new ToolError("no_match", "The pattern matches nothing.", await this.#search.explanation());
    }
    const counts = this.files.map((file) => `${view.path(file.path)} has ${file.replacements}`);
    throw new ToolError(
      "conflict",
      `The pattern matches ${counted(replacements, "time")}, not ${expected_count}: ${listed(counts)}.`,
      advice`Nothing was changed. ${{ tool: "code_search" }} shows the matches.`,
    );
  }
}

function listed(items: string[]): string {
  return items.slice(0, MAX_NAMED).join(", ") + (items.length > MAX_NAMED ? " and more" : "");
}
