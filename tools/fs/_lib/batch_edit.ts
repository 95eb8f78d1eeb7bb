import { advice } from "#base/advice.ts";
import { ToolError, toToolError } from "#base/errors.ts";
import type { Context } from "../../tool.ts";
import { Pacer } from "#base/async/waiting.ts";
import { decodeTextFile, type Plan } from "../../_engines/transaction/mod.ts";
import {
  candidateFiles,
  otherEncodingAdvice,
  Selection,
  type SelectionSpec,
} from "../../_engines/search/mod.ts";
import { diffOfSplices, encodingFor, formOf, isBinary } from "../../_engines/text/mod.ts";
import { Replacement, type ReplacementSpec, wrongCount } from "./replacement.ts";
import { saveEdit } from "./save_edit.ts";

export type BatchSpec = ReplacementSpec & Omit<SelectionSpec, "recursive"> & {
  encoding?: string;
  expected_count?: number;
};

export interface EditedFile {
  path: string;
  replacements: number;
  diff?: string;
}

/** Plans edits one after another, each on the result of those before. */
export class BatchEdit {
  readonly files = new Map<string, EditedFile>();
  /** By path, why a file that matches was left alone. */
  readonly skipped = new Map<string, string>();
  #diffRoom: number;

  /** Diffs are made until they fill `diffBytes`. */
  constructor(private readonly plan: Plan, diffBytes: number, private readonly ctx: Context) {
    this.#diffRoom = diffBytes;
  }

  async add(edit: BatchSpec): Promise<void> {
    const { ctx } = this;
    const replacement = new Replacement(edit);
    const selection = new Selection({ ...edit, recursive: true }, ctx);
    const { old, regex = false, flags = "", encoding } = edit;
    // Files that earlier edits have changed may match only now.
    const candidates = this.files.size > 0
      ? await selection.files()
      : await candidateFiles(selection, { texts: [old], regex, flags }, encoding);
    const counts = new Map<string, number>();
    const visited = new Set<string>();
    const pacer = new Pacer(ctx.signal);
    for (const [index, relative] of candidates.entries()) {
      if (pacer.isOver) await pacer.pass();
      ctx.progress(index, candidates.length, "reading");
      const path = selection.absolute(relative);
      try {
        counts.set(
          path,
          await this.#editFile(path, edit, replacement, visited, selection.onlyFile !== undefined),
        );
      } catch (thrown) {
        const error = toToolError(thrown);
        const stopsAll = ["timeout", "cancelled", "invalid_arguments", "conflict"].includes(error.code) ||
          this.plan.isOverLimit;
        if (selection.onlyFile || stopsAll) throw error;
        this.skipped.set(path, error.message);
      }
    }
    for (const problem of selection.problems) ctx.warn(`Not searched: ${problem}`);
    await this.#checkCount(edit, replacement, selection, [...counts].filter(([, count]) => count > 0));
  }

  async #editFile(
    path: string,
    edit: BatchSpec,
    replacement: Replacement,
    visited: Set<string>,
    isNamed: boolean,
  ): Promise<number> {
    const { plan, ctx } = this;
    const { real, bytes } = await plan.readFile(path);
    // The names of a hard-linked file are one file.
    if (visited.has(real)) return 0;
    visited.add(real);
    const form = await formOf(bytes, encodingFor(path, ctx, edit.encoding));
    // A binary in a folder is worth naming only if it matches.
    const isBystander = !isNamed && isBinary(bytes, form) &&
      (await replacement.findIn(form.encoding.decode(bytes), ctx.signal)).count === 0;
    if (isBystander) return 0;
    const file = decodeTextFile(bytes, form, real, ctx.view.path(path));
    const { count, splices } = await replacement.findIn(file.raw, ctx.signal);
    if (count === 0) {
      if (isNamed && edit.expected_count !== 0) throw replacement.noMatch(file.shown, file);
      return 0;
    }
    await saveEdit(plan, file, splices, edit.force, ctx);
    const edited = this.files.get(path) ?? { path, replacements: 0 };
    edited.replacements += count;
    if (this.#diffRoom > 0) {
      const diff = diffOfSplices(file.raw, splices, this.#diffRoom === Infinity ? Infinity : 60);
      edited.diff = edited.diff ? `${edited.diff}\n${diff}` : diff;
      this.#diffRoom -= diff.length + path.length;
    }
    this.files.set(path, edited);
    return count;
  }

  async #checkCount(
    edit: BatchSpec,
    replacement: Replacement,
    selection: Selection,
    counts: [string, number][],
  ): Promise<void> {
    const { view } = this.ctx;
    const total = counts.reduce((sum, [, count]) => sum + count, 0);
    if (total === (edit.expected_count ?? (total || 1))) return;
    if (total > 0) {
      const named = counts.slice(0, 10).map(([path, count]) => `${view.path(path)} has ${count}`);
      throw wrongCount(
        total,
        edit.expected_count!,
        named.join(", ") + (counts.length > named.length ? " and more." : "."),
      );
    }
    const miss = replacement.noMatch(`any file below ${JSON.stringify(this.ctx.paths.show(edit.path))}`);
    const remarks = [
      ...[...this.skipped.values()].slice(0, 5).map((reason) => `Skipped: ${reason}`),
      (await selection.files()).length === 0 && selection.globAdvice,
      otherEncodingAdvice(edit.encoding ?? "utf-8", [edit.old], view),
      selection.linkAdvice,
      selection.heedsIgnores &&
      `Ignored files were left out; name their folder or pass ${
        view.args({ respect_common_ignores: false })
      }.`,
    ];
    throw new ToolError(
      "no_match",
      miss.message,
      advice`${miss.next}${remarks.filter(Boolean).join("\n")}`,
    );
  }
}
