// Turns fs_undo's arguments into a call of the history.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { Context } from "../../../tool.ts";
import {
  beforeRunningProcess,
  type Change,
  checkpointBy,
  latestToUndo,
  latestTurnWithChanges,
  nameOf,
  namePaths,
  PROMPT_CHECKPOINT,
  promptsToReturnTo,
  returnTo,
  Selection,
  targetBy,
  type Turn,
  type TurnChanges,
  undo,
  undoneSince,
  type UndoOptions,
  type UndoPart,
  type UndoResult,
} from "../../../_engines/history/mod.ts";

interface UndoRequest {
  change_id?: string;
  turn?: boolean;
  to?: string;
  paths?: string[];
  hunks?: number[];
  force: boolean;
  dry_run: boolean;
  permanent: boolean;
}

export async function undoAsAsked(
  request: UndoRequest,
  ctx: Context,
): Promise<UndoResult & { checkpoint?: Change; turn?: Turn }> {
  const { change_id, to, paths, hunks, force, dry_run: dryRun, permanent } = request;
  const options = { force, dryRun, permanent };
  if (to !== undefined) {
    const isPrompt = to === PROMPT_CHECKPOINT;
    const checkpoint = isPrompt ? await promptWithChanges(paths, options, ctx) : checkpointBy(to, ctx);
    const spared = isPrompt ? undoneSince(checkpoint, ctx) : [];
    return { ...await returnTo(ctx, checkpoint, paths, { ...options, spared }), checkpoint };
  }
  if (change_id === undefined) await requireNothingUnderWay(paths, ctx);
  const places = paths && Selection.of(paths);
  let turn: Turn | undefined;
  const result = await undo(ctx, () => {
    const target = change_id !== undefined
      ? targetBy(change_id, ctx)
      : request.turn
      ? latestTurnWithChanges(places, true, ctx)
      : latestToUndo(places, ctx);
    if ("changes" in target) {
      turn = target.turn;
      return partsOfTurn(target, request, ctx);
    }
    if (target.kind !== "checkpoint") return [{ change: target, paths, hunks }];
    const next = advice`Pass ${{ args: { to: change_id } }}.`;
    throw new ToolError("invalid_arguments", `${change_id} is a checkpoint, not a change.`, next);
  }, options);
  return { ...result, turn };
}

function partsOfTurn(
  { turn, changes }: TurnChanges,
  { paths, hunks }: UndoRequest,
  ctx: Context,
): UndoPart[] {
  // An undo within the turn is taken back with it, and what that one undid is then in effect again.
  const inEffect: Change[] = [];
  const unsure: Change[] = [];
  for (const change of changes) {
    if (change.undoneBy && !inEffect.some(({ id }) => id === change.undoneBy)) continue;
    (change.mayHoldOthers ? unsure : inEffect).push(change);
  }
  const byId = ({ id }: Change) => advice`pass ${{ args: { change_id: id } }}`;
  if (inEffect.length === 0 && unsure.length > 0) {
    const cause = `Turn ${turn.id} has only ${
      nameOf(unsure[0])
    } left, in whose time a person may have edited too.`;
    const next = advice`Nothing was changed. To undo that, ${
      byId(unsure[0])
    }. For an earlier turn, pass its id from ${{ tool: "fs_history" }}.`;
    throw new ToolError("conflict", cause, next);
  }
  if (inEffect.length === 0) throw new ToolError("not_found", `Turn ${turn.id} has nothing left to undo.`);
  for (const change of unsure) {
    const next = ctx.view.advice(advice`To undo it too, ${byId(change)}.`);
    ctx.warn(`Left ${nameOf(change)} alone, as a person may have edited in its time. ${next}`);
  }
  return (hunks ? [inEffect[0]] : inEffect).map((change) => ({ change, among: changes, paths, hunks }));
}

/** What going back to a checkpoint would change, in words. */
async function differencesFrom(
  checkpoint: Change,
  paths: string[] | undefined,
  options: UndoOptions & { spared?: string[] },
  ctx: Context,
): Promise<string> {
  const quiet = { ...ctx, warn() {}, noteForAudit() {} };
  const trial = await returnTo(quiet, checkpoint, paths, { ...options, dryRun: true });
  return namePaths(trial.paths, ctx) || trial.git.join(", ");
}

/** A background process gets its record when it ends. Until then, an undo that names nothing would pass over it. */
async function requireNothingUnderWay(paths: string[] | undefined, ctx: Context): Promise<void> {
  const checkpoint = beforeRunningProcess(ctx);
  const changed = checkpoint && await differencesFrom(checkpoint, paths, { force: true }, ctx);
  if (!changed) return;
  const cause =
    `A background process is still running, and has no record yet. Changed since it began: ${changed}.`;
  const next = advice`Nothing was changed. Stop it and undo again, or go back to before it with ${{
    args: { to: checkpoint.id },
  }}. For an earlier change or turn, pass its id from ${{ tool: "fs_history" }}.`;
  throw new ToolError("conflict", cause, next);
}

/** "Undo that" is a prompt too, and has a checkpoint of its own. The one meant is the newest that something followed. */
async function promptWithChanges(
  paths: string[] | undefined,
  options: UndoOptions,
  ctx: Context,
): Promise<Change> {
  const candidates = promptsToReturnTo(paths && Selection.of(paths), ctx);
  for (const checkpoint of candidates) {
    const spared = undoneSince(checkpoint, ctx);
    if (await differencesFrom(checkpoint, paths, { ...options, spared }, ctx)) return checkpoint;
  }
  return candidates[0] ?? checkpointBy(PROMPT_CHECKPOINT, ctx);
}
