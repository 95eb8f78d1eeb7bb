// A file that a later change has moved is missing from its old place. Without a look at where it went, the undo of
// the change that added it would find nothing to do, and report success.
import { ToolError } from "#base/errors.ts";
import { isWithin } from "#base/files/location.ts";
import type { Context } from "../../../tool.ts";
import type { Plan } from "../../transaction/mod.ts";
import { type Change, type ChangeBody, pathsOf } from "../change.ts";
import { Selection } from "../selection.ts";
import { nameOf } from "../wording.ts";
import { movesIn } from "./parts.ts";
import { changesAfter } from "./to_checkpoint.ts";

/** Refuses if a file that these steps left behind lives on under another name. */
export async function requireNotMovedAway(
  change: Change,
  { steps }: ChangeBody,
  plan: Plan,
  ctx: Context,
): Promise<void> {
  let files: { written: string; path: string; mover?: Change }[] = steps
    .filter((step) => step.op === "put" && step.after.kind === "file" && !plan.exists(step.path))
    .map(({ path }) => ({ written: path, path }));
  if (files.length === 0) return;
  for (const later of changesAfter(change, ctx).toReversed()) {
    const touched = new Selection(pathsOf(later));
    if (later.undoneBy || later.takesBack || !files.some(({ path }) => touched.holds(path))) continue;
    const moves = await movesIn(later.read());
    files = files.map((file) => {
      const move = moves.find(({ from }) => isWithin(file.path, from));
      return move ? { ...file, path: move.path + file.path.slice(move.from.length), mover: later } : file;
    });
  }
  const moved = files.find(({ path, mover }) => mover && plan.exists(path));
  if (!moved) return;
  const [from, to] = [moved.written, moved.path].map((path) => ctx.view.path(path));
  const cause = `${from} has been moved to ${to} since, by ${nameOf(moved.mover!)}.`;
  throw new ToolError("conflict", cause, "Nothing was changed. Take that move back first.");
}
