// Runs one undo as a transaction: it has the planner fill a plan, refuses what would do harm, and notes what is undone.
import { sep } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { RULES_TOOL } from "../../../../policy/rules_block.ts";
import type { Context } from "../../../tool.ts";
import { type Plan, transact } from "../../transaction/mod.ts";
import { isInPlace, sameContent, type State, type TakenBack } from "../../transaction/internals.ts";
import { contextFor } from "../access.ts";
import { type Change, isInGit, isUndo, pathsOf } from "../change.ts";
import { databaseOf } from "../databases.ts";
import { Selection } from "../selection.ts";
import type { Findings } from "./findings.ts";
import { Planner } from "./planner.ts";
import { refuseConflicts, requireNotInUse, requireNotPutAside, warnOfWhatStays } from "./refusals.ts";
import { changesAfter } from "./to_checkpoint.ts";
import { nameOf, namePaths } from "../wording.ts";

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

interface Planned extends Pick<UndoResult, "undone"> {
  takesBack: TakenBack[];
  returnsTo?: string;
  skipped?: string[];
}

/** `changes` are newest first. */
export async function runUndo(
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
      const cause = `The record of change ${oldest.id} is damaged or was purged: it has no copy of ${
        namePaths(found.lost, ctx)
      }.`;
      throw new ToolError(
        "failed",
        cause,
        "Nothing was changed. An earlier change can still be undone by its id.",
      );
    }
    if (!force && !returnsTo && plan.steps.length === 0) requireNotPutAside(found, changes[0]);
    const dropped = hit.map((each): TakenBack => {
      const isWhole = !each.git && pathsOf(each).every((path) => overwritten.holds(path));
      return {
        id: each.id,
        part: isWhole ? undefined : pathsOf(each).filter((path) => overwritten.holds(path)),
      };
    });
    const paths = worthNaming(found.restored, plan);
    const places = [...new Set(changes.flatMap(({ places = [] }) => places))];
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
        git: gitInWords(found, plan),
        dropped: hit,
        skipped,
      },
    };
  });
  warnOfWhatStays(value.found, ctx);
  return { ...value.result, change_id };
}

/** The record of an undo has git's files as plain ones, so in a redo the planner may have no words for them. */
function gitInWords({ git }: Findings, { steps }: Plan): string[] {
  const inGit = steps.filter(({ step }) => step.op === "refs" || isInGit(step.path));
  if (inGit.length === 0) return [];
  if (git.length > 0) return [...new Set(git)];
  return [
    inGit.every(({ step }) => step.path.endsWith(`${sep}index`)) ? "the index" : "the repository's files",
  ];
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
