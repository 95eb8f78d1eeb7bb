import { replySize } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import type { FileHits } from "./hits.ts";
import type { Page, PageLimits } from "./page.ts";

export interface MatchingFile {
  path: string;
  relative: string;
  /** Matching lines, as `grep -c` counts; with `multiline`, matches. */
  count?: number;
}

/** Gathers one reply's worth of the files that match. */
export class FilePage implements Page {
  readonly files: MatchingFile[] = [];
  readonly text: string[] = [];
  count = 0;
  fileCount = 0;
  readonly filesCut = 0;
  isFull = false;
  #passed = 0;
  #cost = 0;

  constructor(
    private readonly withCounts: boolean,
    private readonly limits: Pick<PageLimits, "offset" | "matches">,
    private readonly ctx: Context,
  ) {}

  get nextOffset(): number {
    return this.limits.offset + this.fileCount;
  }

  add({ relative, count: lineCount }: FileHits, path: string): void {
    const count = this.withCounts ? lineCount : 1;
    if (this.#passed++ < this.limits.offset) return;
    const { view, settings, budget } = this.ctx;
    const file = { path, relative, ...this.withCounts && { count } };
    const line = view.paint("path", view.path(path)) + (this.withCounts ? `:${count}` : "");
    this.#cost += replySize(settings.format === "json" ? JSON.stringify(file) : line) + 2;
    this.isFull = this.fileCount === this.limits.matches || (this.#cost > budget && this.fileCount > 0);
    if (this.isFull) return;
    if (settings.format === "json") this.files.push(file);
    else this.text.push(line);
    this.fileCount++;
    this.count += count;
  }
}
