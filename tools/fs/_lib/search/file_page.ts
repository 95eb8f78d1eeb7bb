import type { Page } from "../../../page.ts";
import type { Context } from "../../../tool.ts";
import type { FileHits } from "./hits.ts";
import type { PageLimits, Results } from "./page.ts";

export interface MatchingFile {
  path: string;
  relative: string;
  /** Matching lines, as `grep -c` counts; with `multiline`, matches. */
  count?: number;
}

/** Gathers one reply's worth of the files that match. */
export class FilePage implements Results {
  readonly files: MatchingFile[] = [];
  readonly text: string[] = [];
  count = 0;
  fileCount = 0;
  readonly filesCut = 0;
  isFull = false;
  #passed = 0;
  readonly #page: Page;

  constructor(
    private readonly withCounts: boolean,
    private readonly limits: Pick<PageLimits, "offset" | "matches">,
    private readonly ctx: Context,
  ) {
    this.#page = ctx.page();
  }

  get nextOffset(): number {
    return this.limits.offset + this.fileCount;
  }

  add({ relative, count: lineCount }: FileHits, path: string): void {
    const count = this.withCounts ? lineCount : 1;
    if (this.#passed++ < this.limits.offset) return;
    const { view, settings } = this.ctx;
    const file = { path, relative, ...this.withCounts && { count } };
    const line = view.paint("path", view.path(path)) + (this.withCounts ? `:${count}` : "");
    this.isFull = this.fileCount === this.limits.matches ||
      !this.#page.add(settings.format === "json" ? file : line);
    if (this.isFull) return;
    if (settings.format === "json") this.files.push(file);
    else this.text.push(line);
    this.fileCount++;
    this.count += count;
  }
}
