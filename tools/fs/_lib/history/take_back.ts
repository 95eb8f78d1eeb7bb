// Plans an undo: of a tool's change from the journal, and of a command or back to a checkpoint from the snapshots.
import { sep } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import type { Context } from "../../../tool.ts";
import { changedPaths } from "../../../_engines/transaction/commit.ts";
import type { HistoryEntry } from "../../../_engines/history/entries.ts";
import { Journal } from "../../../_engines/transaction/journal.ts";
import type { Plan } from "../../../_engines/transaction/plan.ts";
import { readWholeChange } from "../../../_engines/transaction/record.ts";
import { Reversal } from "../../../_engines/history/journal/reverse.ts";
import { changedPathsOf, type Difference } from "../../../_engines/history/snapshots/difference.ts";
import { warnOfUnrecorded } from "../../../_engines/history/snapshots/recording.ts";
import { Restoration } from "../../../_engines/history/snapshots/restore.ts";
import type { Store } from "../../../_engines/history/snapshots/store.ts";
import type { Step } from "../../../_engines/transaction/steps.ts";
import { listPaths } from "../../../_engines/text/change_text.ts";
import { laterChangeAt, nameOf } from "./choose.ts";
import { Selection } from "./selection.ts";

export interface UndoRequest {
  plan: Plan;
  /** Only what lies there. */
  places: Selection | undefined;
  force: boolean;
  ctx: Context;
}

function requireUnchanged(changedSince: Set<string>, entry: HistoryEntry, { force, ctx }: UndoRequest): void {
  if (changedSince.size === 0 || force) return;
  const { view } = ctx;
  const paths = [...changedSince];
  const cause = `${listPaths(paths, paths.length, view)} changed since ${nameOf(entry)}.`;
  const later = laterChangeAt(paths, entry, ctx);
  const next = later
    ? `Undo ${nameOf(later)} first, with ${view.args({ change_id: later.summary.id })}.`
    : `Name other paths to undo only those, or pass ${view.args({ force: true })} to overwrite.`;
  throw new ToolError("conflict", cause, `Nothing was changed. ${next}`);
}

function nothingThere(entry: HistoryEntry, { view }: Context): ToolError {
  const cause = `${nameOf(entry)} has nothing left to undo at those paths.`;
  return new ToolError("not_found", cause, `${view.tool("fs_diff")} shows what it changed.`);
}

/** The places, widened so that each move is taken back whole. */
function withWholeMoves(places: Selection, steps: Step[], ctx: Context): Selection {
  const moves = steps.filter((step) => step.op === "rename");
  const ends = moves.filter(({ from, path }) => places.holds(from) || places.holds(path))
    .flatMap(({ from, path }) => [from, path]);
  const widened = new Selection([...places.paths, ...ends]);
  const split = moves.find(({ from, path }) =>
    [from, path].some((end) => widened.touches(end) && !widened.holds(end))
  );
  if (!split) return widened;
  const cause = `The folder ${ctx.view.path(split.path)} was moved as a whole.`;
  throw new ToolError("unsupported", cause, "Name that folder in paths.");
}

/** Returns the paths that it takes back. */
export async function planUndoOfEdit(
  entry: HistoryEntry & { kind: "edit" },
  request: UndoRequest,
): Promise<string[]> {
  const { plan, force, ctx } = request;
  const change = readWholeChange(entry.file, entry.summary.id);
  const { steps, inEffect } = change;
  const places = request.places && withWholeMoves(request.places, steps, ctx);
  const done = new Selection(entry.partsUndone.flat());
  const left = steps.map(({ path }, index) => inEffect[index] && !done.holds(path));
  if (places && !steps.some(({ path }, index) => left[index] && places.holds(path))) {
    throw nothingThere(entry, ctx);
  }
  const wanted = steps.map((step, index) => {
    const goesAlong = step.op === "put" && (step.incidental || isDeletedFolder(step));
    return left[index] && (!places || (goesAlong ? places.touches(step.path) : places.holds(step.path)));
  });
  const isPart = steps.some((_, index) => left[index] && !wanted[index]);

  const links = new Journal(ctx.settings.stateDir).linksFolder(entry.summary.id);
  const reversal = new Reversal(plan, force, ctx.signal);
  await reversal.reverse(change, wanted, links);
  requireUnchanged(reversal.changedSince, entry, request);
  if (!isPart && lstat(links)) plan.discards.push(links);
  plan.undoes = { ...entry.summary, part: isPart ? places!.paths : undefined };
  return changedPaths(steps.filter((_, index) => wanted[index]), change.discards);
}

/** It must come back, with its mode, before anything that was in it can. */
function isDeletedFolder({ before, after }: Difference): boolean {
  return before.kind === "directory" && after.kind === "absent";
}

function selected(differences: Difference[], places: Selection | undefined): Difference[] {
  if (!places) return differences;
  return differences.filter((each) =>
    isDeletedFolder(each) ? places.touches(each.path) : places.holds(each.path)
  );
}

async function planRestoration(
  differences: Difference[],
  entry: HistoryEntry,
  store: Store,
  request: UndoRequest,
): Promise<string[]> {
  const { plan, force, ctx } = request;
  const restoration = new Restoration(plan, store.pack, force, ctx.signal);
  await restoration.restore(differences);
  requireUnchanged(restoration.changedSince, entry, request);
  const kept = restoration.keptFolders;
  if (kept.length > 0) {
    ctx.warn(`Kept ${listPaths(kept, kept.length, ctx.view)}, as something else is in there.`);
  }
  return changedPathsOf(differences).map(({ path }) => path);
}

export async function planUndoOfCommand(
  entry: HistoryEntry,
  store: Store,
  request: UndoRequest,
): Promise<string[]> {
  const { plan, places, force, ctx } = request;
  const { differences, writtenLater = [], ...beyondUndo } = store.records.body(entry.summary.id);
  const done = new Selection(entry.partsUndone.flat());
  const left = [...differences, ...force ? writtenLater : []].filter(({ path }) => !done.holds(path));
  // This puts each folder directly before what it holds.
  left.sort((a, b) => a.path.replaceAll(sep, "\0") < b.path.replaceAll(sep, "\0") ? -1 : 1);
  const { allowed = [], denied = [] } = Object.groupBy(
    selected(left, places),
    ({ path }) => ctx.paths.isDenied(path) ? "denied" : "allowed",
  );
  if (places && allowed.length === 0) throw nothingThere(entry, ctx);
  if (denied.length > 0) ctx.warn(`Left alone: ${counted(denied.length, "path")} that the policy denies.`);
  const doubtful = force
    ? []
    : writtenLater.map(({ path }) => path).filter((path) => !ctx.paths.isDenied(path));
  if (doubtful.length > 0) {
    const names = listPaths(doubtful, doubtful.length, ctx.view);
    const next = `${ctx.view.args({ force: true })} takes that back too.`;
    ctx.warn(`Left alone, as last written after the command had ended: ${names}. ${next}`);
  }
  if (!places) warnOfUnrecorded(beyondUndo, ctx);
  const isPart = allowed.length < left.length || doubtful.length > 0;
  const isWholeThere = places && denied.length === 0 && doubtful.length === 0;
  plan.undoes = { ...entry.summary, part: !isPart ? undefined : isWholeThere ? places.paths : [] };
  return await planRestoration(allowed, entry, store, request);
}

export async function planReturnToCheckpoint(
  entry: HistoryEntry,
  store: Store,
  request: UndoRequest,
): Promise<string[]> {
  const { plan, places, ctx } = request;
  const comparison = await store.changesSince(store.records.body(entry.summary.id).tree!, ctx, ctx.signal);
  const unrecorded = comparison.unrecorded.filter((path) => places?.touches(path) ?? true);
  warnOfUnrecorded({ ...comparison, unrecorded }, ctx);
  plan.returnsTo = entry.summary.id;
  return await planRestoration(selected(comparison.differences, places), entry, store, request);
}
