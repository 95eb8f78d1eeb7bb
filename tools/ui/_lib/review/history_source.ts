// The history engine's changes as a review shows them, and the person's rejections as an undo.
import { toToolError } from "#base/errors.ts";
import { isWithin } from "#base/files/location.ts";
import { maskSecrets } from "#base/secrets.ts";
import { clientName, isChineseLocale } from "../../../_engines/ask/mod.ts";
import { printable, printableLine } from "../../../_engines/ask/printable.ts";
import {
  type Change,
  type ChangedFile,
  contentsOf,
  countLines,
  hunksOf,
  listChanges,
  namePaths,
  type RangeContents,
  undo,
  type UndoResult,
} from "../../../_engines/history/mod.ts";
import type { Context } from "../../../tool.ts";
import { diffOfFile } from "./file_diff.ts";
import type { FileDiff, LineCounts, Part, ReviewSource, Step, StepContents, Turn } from "./model.ts";

/** Counting a step's lines takes its diffs, so it is done only for small steps, and only while it is quick. */
const COUNTING = { mostPaths: 20, ms: 400 };

export class HistorySource implements ReviewSource {
  turns: Turn[] = [];
  readonly #changes: Map<string, Change>;
  readonly #contents = new Map<string, Promise<RangeContents>>();

  private constructor(changes: Change[], private readonly ctx: Context) {
    this.#changes = new Map(changes.map((change) => [change.id, change]));
  }

  /** `changes` are newest first. */
  static async of(changes: Change[], ctx: Context): Promise<HistorySource> {
    const source = new HistorySource(changes, ctx);
    const isChinese = isChineseLocale(ctx.env);
    const deadline = performance.now() + COUNTING.ms;
    const turns = new Map<string, Turn>();
    let key = "";
    for (const [index, change] of changes.entries()) {
      // Changes with no turn are grouped by the gap between turns in which they lie.
      if (index === 0 || change.turn || changes[index - 1].turn) key = change.turn?.id ?? change.id;
      if (!turns.has(key)) {
        turns.set(key, { prompt: change.turn && printable(change.turn.prompt), steps: [] });
      }
      const isCounted = change.path_count <= COUNTING.mostPaths && performance.now() < deadline;
      // A damaged record is reported when its step is looked at.
      const lineCounts = isCounted ? await source.#countLines(change).catch(() => undefined) : undefined;
      turns.get(key)!.steps.unshift({ ...stepOf(change, isChinese, ctx), lineCounts });
    }
    source.turns = [...turns.values()];
    return source;
  }

  async contentsOf(step: string): Promise<StepContents> {
    const change = this.#changes.get(step)!;
    const { files, unrecorded, ctx } = await this.#read(change);
    const undonePlaces = change.undos.flatMap(({ part = [] }) => part);
    const nameOf = (path: string): string => printableLine(ctx.view.path(path));
    // Rejecting a folder, as for its new mode, would also take back the files in it that the person kept.
    const isSeparate = ({ path, before, after }: ChangedFile): boolean =>
      Boolean(before ?? after) || !files.some((other) => other.path !== path && isWithin(other.path, path));
    return {
      files: files.filter(isSeparate).map(({ path, status, before }) => ({
        path,
        name: nameOf(path),
        oldName: status === "renamed" && before ? nameOf(before.path) : undefined,
        status,
        isUndone: undonePlaces.some((place) => isWithin(path, place)),
      })),
      unrecorded: printableLine(namePaths(unrecorded, ctx)),
    };
  }

  async diffOf(step: string, path: string): Promise<FileDiff> {
    const change = this.#changes.get(step)!;
    const ids = change.undos.map(({ by }) => by);
    const undos = listChanges(this.ctx.settings).filter(({ id }) => ids.includes(id)).take(ids.length)
      .toArray();
    const takenBack = await Promise.all(undos.map((each) => this.#fileIn(each, path)));
    const file = (await this.#fileIn(change, path))!;
    return await diffOfFile(
      file,
      takenBack.filter((each) => each !== undefined),
      (await this.#read(change)).ctx,
    );
  }

  fileOf(step: string, path: string): Promise<ChangedFile | undefined> {
    return this.#fileIn(this.#changes.get(step)!, path);
  }

  async obstacleTo(rejected: Part[]): Promise<string | undefined> {
    try {
      if (rejected.length > 0) await this.#undo(rejected, { ...this.ctx, warn() {} }, true);
    } catch (error) {
      this.ctx.signal.throwIfAborted();
      return printable(toToolError(error).message);
    }
  }

  /** One transaction, which is a change of its own. */
  takeBack(rejected: Part[]): Promise<UndoResult> {
    return this.#undo(rejected, this.ctx, false);
  }

  #undo(rejected: Part[], ctx: Context, dryRun: boolean): Promise<UndoResult> {
    const ids = new Set(rejected.map(({ step }) => step));
    return undo(ctx, () => {
      // The review may have been open for long, and something may have been undone meanwhile.
      const now = listChanges(ctx.settings).filter(({ id }) => ids.has(id)).take(ids.size).toArray();
      return [...ids].flatMap((id) => {
        const change = now.find((each) => each.id === id) ?? this.#changes.get(id)!;
        const parts = rejected.filter(({ step }) => step === id);
        const files = parts.flatMap(({ path, hunks }) => path && !hunks ? path : []);
        return [
          ...parts.flatMap(({ path, hunks }) =>
            !path || hunks ? { change, paths: path ? [path] : undefined, hunks } : []
          ),
          ...files.length > 0 ? [{ change, paths: files }] : [],
        ];
      });
    }, { dryRun });
  }

  #read(change: Change): Promise<RangeContents> {
    if (!this.#contents.has(change.id)) {
      this.#contents.set(change.id, contentsOf({ changes: [change] }, this.ctx));
    }
    return this.#contents.get(change.id)!;
  }

  async #fileIn(change: Change, path: string): Promise<ChangedFile | undefined> {
    return (await this.#read(change)).files.find((file) => file.path === path);
  }

  async #countLines(change: Change): Promise<LineCounts> {
    const { files, ctx } = await this.#read(change);
    const counts = { added: 0, removed: 0 };
    for (const file of files) {
      const { added, removed } = countLines(await hunksOf(file, ctx) ?? []);
      counts.added += added;
      counts.removed += removed;
    }
    return counts;
  }
}

function stepOf(change: Change, isChinese: boolean, ctx: Context): Step {
  const { id, time, tool, kind, label, reason, paths, path_count, actor } = change;
  const command = kind === "command" && label ? printable(maskSecrets(label, ctx.env)) : undefined;
  const more = path_count > paths.length ? " …" : "";
  return {
    id,
    time,
    tool: printableLine(tool),
    who: actor ? clientName(actor.client, isChinese) : "",
    title: printableLine(reason || command || (namePaths(paths, ctx) + more).trim() || tool),
    command,
    gitNotes: change.git?.map(printableLine) ?? [],
    mayHoldOthers: change.mayHoldOthers === true,
    isUndone: change.undoneBy !== undefined,
  };
}
