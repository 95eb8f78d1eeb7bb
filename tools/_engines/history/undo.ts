// Undo: of changes, whole or in part, and back to a checkpoint. Each is one transaction, which can be undone too.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { Context } from "../../tool.ts";
import type { TakenBack } from "../transaction/internals.ts";
import { type Change, type ChangeBody, pathsOf } from "./change.ts";
import { sinceCheckpoint } from "./checkpoint.ts";
import { databaseOf } from "./databases.ts";
import { ignoredNowOrBefore } from "./ignored.ts";
import { Selection } from "./selection.ts";
import { Findings } from "./undo/findings.ts";
import { fileIn, followMoves, narrow, partWithFile, stepForHunks } from "./undo/parts.ts";
import { requireSameBranch, withoutHarm } from "./undo/to_checkpoint.ts";
import { nameOf, warnOfUnrecorded } from "./wording.ts";
import { runUndo, type UndoOptions, type UndoResult } from "./undo/run.ts";

export interface UndoPart {
  change: Change;
  /** Only what lies at or below these. */
  paths?: string[];
  /** Only these hunks, from 1, of the one file in `paths`. */
  hunks?: number[];
  /** The changes, newest first, in whose net diff `hunks` are numbered and through whose moves `paths` are followed. */
  among?: Change[];
}

/**
 * Takes back all the parts, or nothing. A function is asked again whenever the plan has to be made again, as
 * another process may have undone the same change meanwhile.
 */
export function undo(
  given: Context,
  parts: UndoPart[] | (() => UndoPart[]),
  options: UndoOptions,
): Promise<UndoResult> {
  const choose = (): UndoPart[] =>
    (Array.isArray(parts) ? parts : parts()).toSorted((a, b) =>
      Number(a.change.id < b.change.id) - Number(a.change.id > b.change.id)
    );
  return runUndo(given, choose().map(({ change }) => change), options, async (planner, ctx) => {
    const chosen = choose();
    const ids = new Set(chosen.map(({ change }) => change.id));
    const takesBack: TakenBack[] = [];
    const followed = new Map<Change[], Map<string, string[]>>();
    // An undo that is taken back in the same go no longer counts.
    const undosOf = ({ undos }: Change): Change["undos"] => undos.filter(({ by }) => !ids.has(by));
    const doneOf = (change: Change): string[] =>
      [...undosOf(change), ...takesBack.filter(({ id }) => id === change.id)].flatMap(({ part = [] }) =>
        part
      );
    for (const { change, paths, hunks, among = [change] } of chosen) {
      const whole = undosOf(change).find(({ part }) => !part);
      if (whole) {
        throw new ToolError(
          "conflict",
          `Change ${change.id} is already undone.`,
          `To redo it, undo ${whole.by}.`,
        );
      }
      if (hunks) {
        const file = await fileIn(among, paths![0], ctx);
        await planner.takeBack(change, { steps: [await stepForHunks(file, hunks, ctx)], git: [] });
        const isFileUndone = await planner.hasNothingLeftOf(file);
        for (const each of among.filter((each) => pathsOf(each).includes(file.path))) {
          const part = isFileUndone ? await partWithFile(each, file.path, doneOf(each), ctx) : [];
          takesBack.push({ id: each.id, part });
        }
        continue;
      }
      if (paths && !followed.has(among)) followed.set(among, await followMoves(paths, among));
      const places = paths && new Selection(followed.get(among)!.get(change.id)!);
      const narrowing = { places, done: doneOf(change), force: options.force ?? false };
      const { body, part, isEmpty } = await narrow(change.read(), narrowing, planner.found, ctx);
      if (paths && isEmpty) continue;
      if (!paths) warnOfUnrecorded(body, ctx);
      await planner.takeBack(change, body);
      takesBack.push({ id: change.id, part });
    }
    const undone = [...new Set(chosen.flatMap(({ change, among = [change] }) => among))].filter(({ id }) =>
      takesBack.some((each) => each.id === id)
    );
    if (undone.length > 0) return { takesBack, undone };
    const cause = `${nameOf(chosen[0].change)} has nothing left to undo at those paths.`;
    throw new ToolError("not_found", cause, advice`${{ tool: "fs_diff" }} shows what it changed.`);
  });
}

/** Puts the files back as they were at a checkpoint, whoever changed them. The `spared` paths stay as they are. */
export function returnTo(
  given: Context,
  checkpoint: Change,
  paths: string[] | undefined,
  options: UndoOptions & { spared?: string[] },
): Promise<UndoResult> {
  return runUndo(given, [checkpoint], options, async (planner, ctx) => {
    const all = await sinceCheckpoint(checkpoint, ctx);
    const places = paths && Selection.of(paths, all.steps.map(({ path }) => path));
    if (!places && !options.force) requireSameBranch(checkpoint, all, ctx);
    // A file that is named is meant, also if it is ignored.
    const named = new Set(places?.paths.map(databaseOf));
    const { named: meant = [], rest = [] } = Object.groupBy(
      all.steps,
      ({ path }) => named.has(databaseOf(path)) ? "named" : "rest",
    );
    const careful = withoutHarm(
      checkpoint,
      { ...all, steps: rest },
      await ignoredNowOrBefore([all], checkpoint.project.folder, ctx),
      places ? new Findings() : planner.found,
      ctx,
    );
    const whole: ChangeBody = { ...careful, steps: [...careful.steps, ...meant] };
    const { body } = await narrow(
      whole,
      { places, done: options.spared ?? [], force: options.force ?? false },
      planner.found,
      ctx,
    );
    const isAsked = (path: string): boolean => places?.touches(path) ?? true;
    warnOfUnrecorded({
      unrecorded: all.unrecorded?.filter(isAsked),
      lostCaches: all.lostCaches?.filter(isAsked),
    }, ctx);
    await planner.takeBack(checkpoint, body);
    return { takesBack: [], undone: [], returnsTo: checkpoint.id, skipped: all.skipped.filter(isAsked) };
  });
}
