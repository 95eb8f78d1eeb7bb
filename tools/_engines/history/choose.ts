// Finds the changes that a call's arguments mean.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { RULES_TOOL } from "../../../policy/rules_block.ts";
import type { Context } from "../../tool.ts";
import { originOf, type Turn } from "../transaction/internals.ts";
import { type Change, type ChangeBody, isInGit, isUndo, pathsOf } from "./change.ts";
import { findChange, listChanges } from "./list.ts";
import { Selection } from "./selection.ts";
import { snapshotsInUse } from "./snapshots/open_commands.ts";
import { PROMPT_CHECKPOINT } from "./snapshots/prune.ts";
import { Store } from "./snapshots/store.ts";
import { nameOf } from "./wording.ts";

/** What sets codextools up is undone only when it is named. */
const SETUP_TOOLS = [RULES_TOOL, "install"];
/** Its record is an undo, but to the person it is a change that they made. */
const REVIEW_TOOL = "ui_review";
/** How many turns that changed nothing may lie between a change and the prompt to undo it. */
const MAX_EMPTY_TURNS = 20;
const UNITS_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export interface TurnChanges {
  turn: Turn;
  /** Newest first. */
  changes: Change[];
}

function notFound(cause: string): ToolError {
  return new ToolError("not_found", cause, advice`${{ tool: "fs_history" }} lists the changes.`);
}

export function isWork(change: Change): boolean {
  return change.kind !== "checkpoint" && !SETUP_TOOLS.includes(change.tool);
}

function touches(change: Change, places: Selection | undefined): boolean {
  return !places || pathsOf(change).some((path) => places.touches(path));
}

/** Servers share a workspace's history, but each has a conversation of its own. A person at the CLI sees all. */
function ownTest(ctx: Context): (change: Change) => boolean {
  const own = [ctx.actor?.conversation, originOf(ctx).actor.conversation];
  return ({ actor }) => !ctx.actor || (actor?.conversation !== undefined && own.includes(actor.conversation));
}

/** Newest first. Every conversation's prompts have the same name, and a call means its own if it has any. */
function checkpointsNamed(name: string, ctx: Context): IteratorObject<Change> {
  const all = () =>
    listChanges(ctx.settings).filter(({ kind, label }) => kind === "checkpoint" && label === name);
  const isOwn = ownTest(ctx);
  return name === PROMPT_CHECKPOINT && all().some(isOwn) ? all().filter(isOwn) : all();
}

/**
 * The checkpoints of the latest prompts, newest first, less those that hold work which has been undone since, as
 * going to one would redo it. Such a one stays if other work followed it, and an earlier one would take back more.
 */
export function promptsToReturnTo(places: Selection | undefined, ctx: Context): Change[] {
  const all = checkpointsNamed(PROMPT_CHECKPOINT, ctx).take(MAX_EMPTY_TURNS).toArray();
  const since = changesBetween(all.at(-1), undefined, ctx).filter(({ undoneBy }) => !undoneBy);
  const undos = since.filter((each) => each.takesBack && touches(each, places));
  const work = since.filter((each) => !each.takesBack && isLeftAt(each, places)).map(({ id }) => id);
  function rulesOut(prompt: string, { id, returnsTo, takesBack }: Change): boolean {
    if (id < prompt) return false;
    const isFollowed = work.some((each) => each > prompt);
    if (!returnsTo) return !isFollowed && takesBack!.some((each) => each.id < prompt);
    // A return for some paths leaves the other work in between.
    return returnsTo < prompt && !(isFollowed && work.some((each) => returnsTo < each && each < prompt));
  }
  return all.filter(({ id }) => !undos.some((undo) => rulesOut(id, undo)));
}

/**
 * The paths at which a prompt's checkpoint holds earlier work that has been undone since, and that no later work has
 * touched. An undo that moved git is not among them, as the files must go back together with the index.
 */
export function undoneSince(prompt: Change, ctx: Context): string[] {
  const since = changesBetween(prompt, undefined, ctx).filter(({ undoneBy }) => !undoneBy);
  const reachesBack = ({ returnsTo, takesBack = [] }: Change): boolean =>
    returnsTo ? returnsTo < prompt.id : takesBack.some(({ id }) => id < prompt.id);
  const movesGit = ({ steps, git }: ChangeBody): boolean =>
    git.length > 0 || steps.some(({ path }) => isInGit(path));
  const worked = new Selection(since.filter((each) => !each.takesBack).flatMap(pathsLeftOf));
  return since.filter((each) => reachesBack(each) && !movesGit(each.read())).flatMap(pathsLeftOf)
    .filter((path) => !worked.touches(path));
}

/** The paths of a change that no undo has taken back. */
function pathsLeftOf(change: Change): string[] {
  const undone = new Selection(change.undos.flatMap(({ part = [] }) => part));
  return pathsOf(change).filter((path) => !undone.holds(path));
}

/** Whether a change has files, at these places if there are any, that no undo has taken back. */
function isLeftAt(change: Change, places: Selection | undefined): boolean {
  return pathsLeftOf(change).some((path) => places?.touches(path) ?? true);
}

/** A change or a checkpoint by its id, in any workspace, or the newest checkpoint of that name in this one. */
export function changeNamed(idOrName: string, ctx: Context): Change | undefined {
  return findChange(ctx.settings, idOrName) ??
    checkpointsNamed(idOrName, ctx).next().value as Change | undefined;
}

export function checkpointBy(idOrName: string, ctx: Context): Change {
  const change = changeNamed(idOrName, ctx);
  if (!change) throw notFound(`No checkpoint ${idOrName} is recorded for ${ctx.settings.workspace}.`);
  if (change.kind === "checkpoint") return change;
  const next = advice`Pass ${{ args: { change_id: idOrName } }}.`;
  throw new ToolError("invalid_arguments", `${idOrName} is a change, not a checkpoint.`, next);
}

/** The turn with this id, if it is one. */
export function turnWithId(id: string, ctx: Context): TurnChanges | undefined {
  const all = listChanges(ctx.settings).filter(({ turn }) => turn?.id === id).toArray();
  return all.length > 0 ? { turn: all[0].turn!, changes: all.filter(isWork) } : undefined;
}

/** What a `change_id` names: a turn, a change, or a checkpoint by its id or its name. */
export function targetBy(id: string, ctx: Context): TurnChanges | Change {
  const change = changeNamed(id, ctx);
  const turn = !change || change.turn?.id === id ? turnWithId(id, ctx) : undefined;
  if (turn ?? change) return turn ?? change!;
  throw notFound(`No change ${id} is recorded.`);
}

/** The latest turn that changed something. With `inEffect`, something that is not undone. */
export function latestTurnWithChanges(
  places: Selection | undefined,
  inEffect: boolean,
  ctx: Context,
): TurnChanges {
  const isOwn = ownTest(ctx);
  let latest: TurnChanges | undefined;
  for (const change of listChanges(ctx.settings)) {
    // A background process is recorded when it ends, so the newest change may be of an earlier turn.
    if (latest && change.id < latest.turn.id) break;
    if (!change.turn || (latest && change.turn.id <= latest.turn.id)) continue;
    if (!isWork(change) || isUndo(change) || !isOwn(change) || !touches(change, places)) continue;
    if (inEffect && change.undoneBy) continue;
    const turn = turnWithId(change.turn.id, ctx)!;
    // The undo of its turn has left this one alone and said so, and a second undo is to go further back.
    if (!(inEffect && change.mayHoldOthers && turn.changes.some(({ undoneBy }) => undoneBy))) latest = turn;
  }
  if (latest) return latest;
  const cause = `No turn ${ctx.actor ? "of this conversation " : ""}has changes${
    inEffect ? " left to undo" : ""
  }${places ? " at those paths" : ""}.`;
  const next = advice`${{
    tool: "fs_history",
  }} lists the changes. Turns come from the hooks that "codextools install" sets.`;
  throw new ToolError("not_found", cause, next);
}

/** The newest change of any kind, at these places if there are any. */
export function latestChange(places: Selection | undefined, ctx: Context): Change {
  const change = listChanges(ctx.settings).find((each) => isWork(each) && touches(each, places));
  if (!change) throw notFound(`No change is recorded for ${places ? "that path" : ctx.settings.workspace}.`);
  return change;
}

/**
 * What a bare undo takes back: the newest change that is in effect. It says what it passes over. A review counts,
 * unless earlier work has been undone since, as taking the review back would then redo a part of that work.
 */
export function latestToUndo(places: Selection | undefined, ctx: Context): Change {
  const isOwn = ownTest(ctx);
  const ofOthers: Change[] = [];
  const reachedBackTo: string[] = [];
  const change = listChanges(ctx.settings).find((each) => {
    if (!isWork(each) || each.undoneBy || !touches(each, places)) return false;
    const isReview = each.tool === REVIEW_TOOL;
    if (each.returnsTo) reachedBackTo.push(each.returnsTo);
    if (isUndo(each) && !isReview) return void reachedBackTo.push(...each.takesBack!.map(({ id }) => id));
    if (isReview && reachedBackTo.some((id) => id < each.id)) return false;
    if (places?.isInside(each.undos.flatMap(({ part = [] }) => part))) return false;
    return isOwn(each) || void ofOthers.push(each);
  });
  const byId = ({ id }: Change) => advice`pass ${{ args: { change_id: id } }}`;
  if (change?.mayHoldOthers) {
    const cause = `The newest change, ${nameOf(change)}, spans a time in which a person may have edited too.`;
    const next = advice`Nothing was changed. Look at it with ${{ tool: "fs_diff" }}; to undo it, ${
      byId(change)
    }.`;
    throw new ToolError("conflict", cause, next);
  }
  const [other] = ofOthers;
  if (change && other) {
    const next = ctx.view.advice(advice`To undo the last, ${byId(other)}.`);
    ctx.warn(
      `Passed over ${counted(ofOthers.length, "later change")} from outside this conversation. ${next}`,
    );
  }
  if (change) return change;
  const where = `${ctx.actor ? "this conversation" : ctx.settings.workspace}${
    places ? " at those paths" : ""
  }`;
  if (!other) throw notFound(`There is nothing to undo in ${where}.`);
  const next = advice`The newest change from outside it is ${nameOf(other)}. If the user means that, ${
    byId(other)
  }.`;
  throw new ToolError("not_found", `There is nothing to undo in ${where}.`, next);
}

/** The checkpoint from before a background process that still runs, if the call has recorded no change since. */
export function beforeRunningProcess(ctx: Context): Change | undefined {
  const isOwn = ownTest(ctx);
  const newest = listChanges(ctx.settings).find((each) =>
    isOwn(each) && (isWork(each) || (each.kind === "checkpoint" && each.reason !== undefined))
  );
  if (newest?.kind !== "checkpoint") return undefined;
  const { folder } = Store.of(ctx.settings.stateDir, newest.project.key);
  return snapshotsInUse(folder).includes(newest.read().tree!) ? newest : undefined;
}

/** A point in the history. Ids are times, so `id` orders it among the changes. */
export interface Point {
  id: string;
  checkpoint?: Change;
}

/** From a checkpoint's name, an id, an age such as "1h", or a date and time such as "2026-03-01 14:30". */
export function pointBy(text: string, ctx: Context): Point {
  const change = changeNamed(text, ctx);
  if (change) return { id: change.id, checkpoint: change.kind === "checkpoint" ? change : undefined };
  if (turnWithId(text, ctx)) return { id: text };
  const [, count, unit] = text.match(/^(\d+(?:\.\d+)?) ?([smhdw])[a-z]*(?: ago)?$/i) ?? [];
  // A date alone would be read as UTC.
  const date = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : NaN;
  const time = count ? Date.now() - Number(count) * UNITS_MS[unit.toLowerCase()] : date;
  if (!Number.isNaN(time)) return { id: Math.max(0, Math.floor(time)).toString(36).padStart(9, "0") };
  const next = advice`Give a checkpoint, an id from ${{
    tool: "fs_history",
  }}, an age such as 1h, or a date such as 2026-03-01 14:30.`;
  throw new ToolError(
    "not_found",
    `No checkpoint or change ${text} is recorded for ${ctx.settings.workspace}.`,
    next,
  );
}

/** The changes after one point, up to and with another. Newest first. */
export function changesBetween(since: Point | undefined, until: Point | undefined, ctx: Context): Change[] {
  const changes: Change[] = [];
  for (const change of listChanges(ctx.settings)) {
    if (since && change.id <= since.id) break;
    if (isWork(change) && (!until || change.id <= until.id)) changes.push(change);
  }
  return changes;
}
