// What a diff's arguments mean: one change, a turn, or all between two points.
import { ToolError } from "#base/errors.ts";
import type { Context } from "../../../tool.ts";
import type { Turn } from "../../transaction/internals.ts";
import { contextFor } from "../access.ts";
import type { Change, ChangeBody } from "../change.ts";
import { sinceCheckpoint } from "../checkpoint.ts";
import { changesBetween, latestChange, latestTurnWithChanges, pointBy, targetBy } from "../choose.ts";
import { catchUp } from "../client_calls.ts";
import { ignoredNowOrBefore, type IgnoreTest } from "../ignored.ts";
import type { Selection } from "../selection.ts";
import { describeGit } from "../wording.ts";
import { type ChangedFile, filesOf } from "./files.ts";
import { withRenames } from "./renames.ts";

export interface RangeArguments {
  change_id?: string;
  turn?: boolean;
  since?: string;
  until?: string;
}

export interface Range {
  /** The recorded changes in it, newest first. */
  changes: Change[];
  turn?: Turn;
  /** Set if it starts at a checkpoint, and so can show what anyone changed. */
  checkpoint?: Change;
  untilCheckpoint?: Change;
  /** It is one change, which was asked for or is the latest. */
  isOne?: boolean;
}

/** With no argument, the range is the latest change, at these places if there are any. */
export async function rangeOf(ctx: Context, given: RangeArguments, places?: Selection): Promise<Range> {
  const { change_id, turn, until } = given;
  let { since } = given;
  if ([change_id !== undefined, turn, (since ?? until) !== undefined].filter(Boolean).length > 1) {
    throw new ToolError("invalid_arguments", "Give a change, a turn or a range, not both.");
  }
  await catchUp(ctx);
  if (turn) return latestTurnWithChanges(places, false, ctx);
  const target = change_id === undefined ? undefined : targetBy(change_id, ctx);
  if (target && "changes" in target) return target;
  if (target?.kind === "checkpoint") since = target.id;
  else if ((since ?? until) === undefined) {
    return { changes: [target ?? latestChange(places, ctx)], isOne: true };
  }

  const [from, to] = [since, until].map((text) => text === undefined ? undefined : pointBy(text, ctx));
  if (from && to && to.id < from.id) {
    throw new ToolError("invalid_arguments", `${until} comes before ${since}.`, "Swap them.");
  }
  const comparesFiles = !to || to.checkpoint?.project.key === from?.checkpoint?.project.key;
  return {
    changes: changesBetween(from, to, ctx),
    ...comparesFiles && { checkpoint: from?.checkpoint, untilCheckpoint: to?.checkpoint },
  };
}

export interface RangeContents extends Pick<ChangeBody, "unrecorded" | "lostCaches" | "movedHeads"> {
  files: ChangedFile[];
  /** What happened in git, in words. */
  git: string[];
  /** Now, or before the range. */
  isIgnored: IgnoreTest;
  /** What a checkpoint does not cover. */
  skipped: string[];
  /** The call as the range's workspace binds it. */
  ctx: Context;
}

/** The net effect of a range, less what the policy denies. */
export async function contentsOf(
  { changes, checkpoint, untilCheckpoint }: Range,
  given: Context,
): Promise<RangeContents> {
  const ctx = contextFor(given, checkpoint ? [checkpoint] : changes, "L1");
  const compared = checkpoint && await sinceCheckpoint(checkpoint, ctx, untilCheckpoint);
  const bodies = compared ? [compared] : changes.toReversed().map((change) => change.read());
  const files = filesOf(bodies).filter(({ path, before }) =>
    ![path, before?.path ?? path].some((each) => ctx.paths.isDenied(each))
  );
  const folder = (checkpoint ?? changes[0])?.project.folder;
  return {
    files: await withRenames(files),
    git: bodies.flatMap(({ git }) => git.flatMap((step) => describeGit(step, folder))),
    isIgnored: await ignoredNowOrBefore(bodies, folder, ctx),
    skipped: compared?.skipped ?? [],
    unrecorded: bodies.flatMap(({ unrecorded = [] }) => unrecorded),
    lostCaches: bodies.flatMap(({ lostCaches = [] }) => lostCaches),
    movedHeads: bodies.flatMap(({ movedHeads = [] }) => movedHeads),
    ctx,
  };
}
