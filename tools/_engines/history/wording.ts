// How changes, and the limits of what was recorded, are put into words. Every tool that shows them shares these.
import { basename, dirname } from "node:path";
import { below } from "#base/files/location.ts";
import { counted } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { type RefChanges, type RefMove, roleOf } from "../git/state/mod.ts";
import { listPaths } from "../text/mod.ts";
import type { Change, ChangeBody } from "./change.ts";

const FILE_ROLES = {
  index: "the index",
  operation: "a merge or rebase under way",
  settings: "settings",
  refs: "refs",
};

/** "0mvjyx1k2 (fs_delete)" or "0mvjyx1k2 (git clean)". */
export function nameOf({ id, label, tool }: Change): string {
  return `${id} (${label || tool})`;
}

/** The paths that the call may know of, as "a, b and 3 more". Empty if there are none. */
export function namePaths(paths: Iterable<string> = [], ctx: Context): string {
  const shown = [...new Set(paths)].filter((path) => !ctx.paths.isDenied(path));
  return listPaths(shown, shown.length, ctx.view);
}

export function shortRef(nameOrValue: string): string {
  return nameOrValue.replace(/^(ref: )?refs\/(heads\/|remotes\/)?/, "").replace(
    /^([0-9a-f]{7})[0-9a-f]{33,}$/,
    "$1",
  );
}

function describeMove({ name, before, after }: RefMove): string {
  if (!before || !after) return `${shortRef(name)} ${before ? "deleted" : "created"}`;
  return `${shortRef(name)} ${shortRef(before)} -> ${shortRef(after)}`;
}

/** What happened to a git folder, as short phrases. `folder` is the project's. */
export function describeGit(
  change: RefChanges & {
    path: string;
    files: { path: string }[];
    whole?: { before?: unknown; after?: unknown };
  },
  folder: string,
): string[] {
  const { path, refs, stash, files, whole } = change;
  const place = basename(path) === ".git" ? dirname(path) : path;
  const phrases = [
    ...whole ? [`repository ${!whole.before ? "created" : whole.after ? "replaced" : "removed"}`] : [],
    ...refs.map(describeMove),
    ...stash ? [`stash ${stash.before.length} -> ${counted(stash.after.length, "entry", "entries")}`] : [],
    ...new Set(files.map((file) => FILE_ROLES[roleOf(below(file.path, path)!)!])),
  ];
  return (phrases.length > 0 ? phrases : ["objects removed"])
    .map((phrase) => place === folder ? phrase : `${phrase} in ${below(place, folder) ?? place}`);
}

/** Says what has changed that no undo will take back. */
export function warnOfUnrecorded(
  body: Pick<ChangeBody, "unrecorded" | "lostCaches" | "movedHeads">,
  ctx: Context,
): void {
  const [unrecorded, caches, heads] = [body.unrecorded, body.lostCaches, body.movedHeads].map((all) =>
    namePaths(all, ctx)
  );
  if (unrecorded) ctx.warn(`Changed but not recorded, so undo will not restore: ${unrecorded}.`);
  if (caches) ctx.warn(`Gone, and not recorded, as a build or an install makes it again: ${caches}.`);
  if (heads) {
    ctx.warn(`Git's HEAD has moved in ${heads}. This record is from before 2.0, and has only the files.`);
  }
}
