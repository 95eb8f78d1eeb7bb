// What of the differences from a checkpoint is taken back. Nobody recorded who made them, so going back is more
// careful than undoing a change: it moves no branch, drops no commit, and leaves ignored data that has grown.
import { join } from "node:path";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { lstat, namesIn } from "#base/files/entries.ts";
import { below, isWithin } from "#base/files/location.ts";
import type { Context } from "../../../tool.ts";
import { repositoryOf } from "../../git/mod.ts";
import { roleOf } from "../../git/state/mod.ts";
import { type Change, type ChangeBody, type GitStep, pathsOf } from "../change.ts";
import { databaseOf } from "../databases.ts";
import type { IgnoreTest } from "../ignored.ts";
import { changesIn } from "../list.ts";
import { Selection } from "../selection.ts";
import { shortRef } from "../wording.ts";
import type { Findings } from "./findings.ts";

const UNDER_WAY = /^((MERGE|CHERRY_PICK|REVERT)_HEAD|rebase-merge|rebase-apply)$/;

/** The changes that were recorded after this one in its project, newest first. */
export function changesAfter({ id, project }: Change, ctx: Context): Change[] {
  const later: Change[] = [];
  for (const change of changesIn(ctx.settings.stateDir, [project])) {
    if (change.id <= id) break;
    if (change.kind !== "checkpoint") later.push(change);
  }
  return later;
}

export function withoutHarm(
  checkpoint: Change,
  body: ChangeBody,
  isIgnored: IgnoreTest,
  found: Findings,
  ctx: Context,
): ChangeBody {
  const later = changesAfter(checkpoint, ctx).filter(({ mayHoldOthers }) => !mayHoldOthers);
  const written = new Selection(later.flatMap(pathsOf).map(databaseOf));
  const byPath = new Map(body.steps.map((step) => [step.path, step]));
  const kept = new Set<string>();
  const steps = body.steps.filter((step) => {
    // A database's other files follow its main one.
    const main = byPath.get(databaseOf(step.path)) ?? step;
    if (main.op !== "put" || main.after.kind === "absent" || written.holds(main.path)) return true;
    const isFolder = main.after.kind === "directory";
    if (!isIgnored(main.path, isFolder) || (isFolder && written.touches(main.path))) return true;
    if (!isFolder) kept.add(main.path);
    return false;
  });
  found.ignored.push(...kept);
  // A repository that was made since stays, and so must its files.
  const newTops = body.git.filter(({ whole }) => whole && !whole.before).map(({ path }) => join(path, ".."));
  const isInNew = ({ path }: { path: string }): boolean =>
    newTops.some((top) => byPath.has(top) && isWithin(path, top));
  found.onlyCopies.push(...newTops.filter((top) => byPath.has(top)));
  return {
    ...body,
    steps: steps.filter((step) => !isInNew(step)),
    git: body.git.flatMap((step) => gitWithoutHarm(step, body)),
  };
}

function gitWithoutHarm(step: GitStep, { git }: ChangeBody): GitStep[] {
  if (step.whole) return step.whole.before && !step.whole.after ? [step] : [];
  const branch = step.head?.replace(/^ref: /, "");
  const hasMoved =
    git.some(({ path, refs }) => isWithin(step.path, path) && refs.some(({ name }) => name === branch)) ||
    step.refs.some(({ name }) => name === "HEAD");
  const { before = [], after = [] } = step.stash ?? {};
  const refs = step.refs.filter(({ name, after }) => after === undefined && name.startsWith("refs/"));
  const stash = before.some(({ id }) => !after.some((each) => each.id === id))
    ? { before, after: after.filter(({ id }) => before.some((each) => each.id === id)) }
    : undefined;
  // At the same commit, the index and a merge under way go back with the files, or the next commit would be wrong.
  const files = hasMoved
    ? []
    : step.files.filter((file) => roleOf(below(file.path, step.path)!) !== "settings");
  return refs.length + files.length > 0 || stash || step.lostObjects ? [{ ...step, refs, stash, files }] : [];
}

/** Files of one branch, written onto another, would look like work to commit there. */
export function requireSameBranch(checkpoint: Change, { git }: ChangeBody, ctx: Context): void {
  const own = git.find(({ path }) => path === repositoryOf(checkpoint.workspace)?.gitFolder);
  const { before, after } = own?.refs.find(({ name }) => name === "HEAD") ?? {};
  const isElsewhere = before !== undefined && after !== undefined &&
    (before.startsWith("ref: ") || after.startsWith("ref: "));
  const isStuck = own && lstat(own.path) && own.refs.some(({ name }) => `ref: ${name}` === own.head) &&
    namesIn(own.path).some((name) => UNDER_WAY.test(name));
  if (!isElsewhere && !isStuck) return;
  const cause = isElsewhere
    ? `Checkpoint ${checkpoint.id} was taken at ${shortRef(before)}, and HEAD is now at ${shortRef(after)}.`
    : `A merge or rebase is under way in ${
      ctx.view.path(own!.path)
    }, on a later commit than checkpoint ${checkpoint.id}.`;
  const first = isElsewhere ? "Switch back first" : "Finish or abort it first";
  throw new ToolError(
    "conflict",
    cause,
    advice`Nothing was changed. ${first}, or undo the commands one by one with ${{ tool: "fs_undo" }}.`,
  );
}
