// Undo: of changes, whole or in part, and back to a checkpoint. Each is one transaction, which can be undone too.
import { sep } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { RULES_TOOL } from "../../../policy/rules_block.ts";
import type { Context } from "../../tool.ts";
import { type Plan, transact } from "../transaction/mod.ts";
import { isInPlace, sameContent, type State, type TakenBack } from "../transaction/internals.ts";
import { contextFor } from "./access.ts";
import { type Change, type ChangeBody, isUndo, pathsOf } from "./change.ts";
import { sinceCheckpoint } from "./checkpoint.ts";
import { databaseOf } from "./databases.ts";
import { ignoredNowOrBefore } from "./ignored.ts";
import { Selection } from "./selection.ts";
import { Findings } from "./undo/findings.ts";
import { fileIn, followMoves, narrow, stepForHunks } from "./undo/parts.ts";
import { Planner } from "./undo/planner.ts";
import { refuseConflicts, requireNotInUse, warnOfWhatStays } from "./undo/refusals.ts";
import { changesAfter, requireSameBranch, withoutHarm } from "./undo/to_checkpoint.ts";
import { nameOf, namePaths, warnOfUnrecorded } from "./wording.ts";

export interface UndoPart {
  change: Change;
  /** Only what lies at or below these. */
  paths?: string[];
  /** Only these hunks, from 1, of the one file in `paths`. */
  hunks?: number[];
  /** The changes, newest first, in whose net diff `hunks` are numbered and through whose moves `paths` are followed. */
  among?: Change[];
}

export interface UndoOptions {
  force?: boolean;
  dryRun?: boolean;
  permanent?: boolean;
}

export interface UndoResult {
  /** The undo's own id. Null if nothing was recorded. */
  change_id: string | null;
  /** What was taken back, newest first. */
  undone: Change[];
  paths: string[];
  /** The files in which later edits were kept. */
  merged: string[];
  /** What is taken back in git, in words. */
  git: string[];
  /** The later changes that a forced undo or a return to a checkpoint takes back along the way. */
  dropped: Change[];
  /** What a checkpoint does not cover. */
  skipped: string[];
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
  return run(given, choose().map(({ change }) => change), options, async (planner, ctx) => {
    const chosen = choose();
    const ids = new Set(chosen.map(({ change }) => change.id));
    const takesBack: TakenBack[] = [];
    const followed = new Map<Change[], Map<string, string[]>>();
    for (const { change, paths, hunks, among = [change] } of chosen) {
      // An undo that is taken back in the same go no longer counts.
      const undos = change.undos.filter(({ by }) => !ids.has(by));
      const whole = undos.find(({ part }) => !part);
      if (whole) {
        throw new ToolError(
          "conflict",
          `Change ${change.id} is already undone.`,
          `To redo it, undo ${whole.by}.`,
        );
      }
      if (hunks) {
        const step = await stepForHunks(await fileIn(among, paths![0], ctx), hunks, ctx);
        await planner.takeBack(change, { steps: [step], git: [] });
        takesBack.push(
          ...among.filter((each) => pathsOf(each).includes(step.path)).map(({ id }) => ({ id, part: [] })),
        );
        continue;
      }
      const done = [...undos, ...takesBack.filter(({ id }) => id === change.id)].flatMap(({ part = [] }) =>
        part
      );
      if (paths && !followed.has(among)) followed.set(among, await followMoves(paths, among));
      const places = paths && new Selection(followed.get(among)!.get(change.id)!);
      const narrowing = { places, done, force: options.force ?? false };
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

/** Puts the files back as they were at a checkpoint, whoever changed them. */
export function returnTo(
  given: Context,
  checkpoint: Change,
  paths: string[] | undefined,
  options: UndoOptions,
): Promise<UndoResult> {
  return run(given, [checkpoint], options, async (planner, ctx) => {
    const places = paths && Selection.of(paths);
    const all = await sinceCheckpoint(checkpoint, ctx);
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
      { places, done: [], force: options.force ?? false },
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

interface Planned extends Pick<UndoResult, "undone"> {
  takesBack: TakenBack[];
  returnsTo?: string;
  skipped?: string[];
}

/** `changes` are newest first. */
async function run(
  given: Context,
  changes: Change[],
  { force = false, dryRun, permanent }: UndoOptions,
  describe: (planner: Planner, ctx: Context) => Promise<Planned>,
): Promise<UndoResult> {
  const ctx = contextFor(given, changes, "L2");
  const oldest = changes.at(-1)!;
  const { project } = oldest;
  if (project.folder && !isInPlace(project) && !force) {
    const cause = `${nameOf(oldest)} was made in a folder that is no longer at ${project.folder}.`;
    const next = advice`If it was moved, undo from its new place. To restore at the old path, pass ${{
      args: { force: true },
    }}.`;
    throw new ToolError("conflict", cause, next);
  }
  const { value, change_id } = await transact(ctx, { permanent, dryRun, plansSlowly: true }, async (plan) => {
    let later: Change[] | undefined;
    const inEffect = (): Change[] =>
      later ??= changesAfter(oldest, ctx).filter((each) =>
        !each.undoneBy && !changes.some(({ id }) => id === each.id) &&
        !(isUndo(each) && each.takesBack!.every(({ id }) => id >= oldest.id))
      );
    const planner = new Planner(
      plan,
      force,
      ctx,
      project.folder,
      (path, now) => isRulesBlock(path, now, inEffect()),
    );
    const { takesBack, undone, returnsTo, skipped = [] } = await describe(planner, ctx);
    const { found } = planner;
    requireNotInUse(found, ctx);
    const overwritten = new Selection([...returnsTo ? found.restored : found.conflicts.keys()]);
    const isHit = (each: Change): boolean =>
      pathsOf(each).some((path) => overwritten.touches(path)) ||
      (found.gitConflicts.length > 0 && !!each.git);
    const hit = overwritten.paths.length + found.gitConflicts.length === 0 ? [] : inEffect().filter(isHit);
    if (!force && overwritten.paths.length + found.gitConflicts.length > 0) {
      await refuseConflicts(found, changes.find(isHit) ?? oldest, hit, planner.rules, ctx);
    }
    await planner.finish();
    if (found.lost.length > 0 && plan.steps.length === 0) {
      const cause = `The record of change ${oldest.id} is damaged: the stored copy of ${
        namePaths(found.lost, ctx)
      } is damaged or gone.`;
      throw new ToolError(
        "failed",
        cause,
        "Nothing was changed. An earlier change can still be undone by its id.",
      );
    }
    const dropped = hit.map((each): TakenBack => {
      const isWhole = !each.git && pathsOf(each).every((path) => overwritten.holds(path));
      return {
        id: each.id,
        part: isWhole ? undefined : pathsOf(each).filter((path) => overwritten.holds(path)),
      };
    });
    const paths = worthNaming(found.restored, plan);
    const places = [...new Set(changes.flatMap(({ places = [] }) => places))];
    const git = plan.steps.some(({ step }) => step.op === "refs" || isInGit(step.path))
      ? [...new Set(found.git)]
      : [];
    plan.undo = {
      project,
      takesBack: [...takesBack, ...dropped],
      returnsTo,
      paths,
      places: places.length > 0 ? places : undefined,
    };
    return {
      found,
      result: {
        undone,
        paths,
        merged: [...found.merged].filter((path) => !isInGit(path)),
        git,
        dropped: hit,
        skipped,
      },
    };
  });
  warnOfWhatStays(value.found, ctx);
  return { ...value.result, change_id };
}

function isInGit(path: string): boolean {
  return `${path}${sep}`.includes(`${sep}.git${sep}`) && !path.endsWith(`${sep}.git`);
}

/** A folder is implied by what it holds, and a database's other files by its main one. */
function worthNaming(restored: Set<string>, plan: Plan): string[] {
  const parents = new Set([...restored].map((path) => path.slice(0, path.lastIndexOf(sep))));
  const named = [...restored].filter((path) =>
    !isInGit(path) && (!parents.has(path) || path.endsWith(`${sep}.git`)) &&
    (databaseOf(path) === path || !restored.has(databaseOf(path)))
  );
  return named.filter((path) => !plan.paths.isDenied(path)).sort();
}

/** Whether only our rules block has written the file since. It is put back at the next connection. */
function isRulesBlock(path: string, now: State, later: Change[]): boolean {
  const writers = later.filter((change) => pathsOf(change).includes(path));
  return writers.length > 0 && writers.every(({ tool }) => tool === RULES_TOOL) &&
    writers[0].read().steps.some((step) =>
      step.op === "put" && step.path === path && sameContent(step.after, now)
    );
}
