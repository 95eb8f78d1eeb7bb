import * as z from "zod";
import { systemCode, ToolError } from "#base/errors.ts";
import { asStored, isWithin } from "#base/files/location.ts";
import { pathField } from "../../fields.ts";
import type { Context, View } from "../../tool.ts";
import {
  copyTree,
  modeOf,
  moveTree,
  onlyChangesCase,
  type Plan,
  removeTree,
  transact,
} from "../../_engines/transaction/mod.ts";
import { renderChange } from "../../_engines/text/mod.ts";
import { lstat, requireFile, stat } from "#base/files/entries.ts";
import { endsInSlash, permanentField } from "./shared_fields.ts";
import { alreadyExists } from "./write_file.ts";

export const destinationFields = {
  destination: pathField("entry", "The new path itself, not its folder"),
  overwrite: z.boolean().default(false),
  permanent: permanentField,
};

/** To `mv`, "lib/" means into lib. Here it would make a file of that name, or replace the folder. */
export const namesItsDestination = z.refine<{ source: string; destination: string }>(
  ({ source, destination }) => endsInSlash(source) || !endsInSlash(destination),
  "destination ends in a slash, but it is the new path itself, not its folder. Add the name, or drop the slash.",
);

export interface Transfer {
  source: string;
  destination: string;
  copy: boolean;
  overwrite: boolean;
  permanent: boolean;
  filesOnly?: boolean;
}

export interface Transferred {
  source: string;
  destination: string;
  action: "moved" | "copied";
  change_id: string | null;
}

/** Plans further changes with a move. Files that it rewrites must be moved by copying, so that undo knows their content. */
export type AroundMove = (plan: Plan, move: (mayRename: boolean) => Promise<void>) => Promise<void>;

/** Moves or copies an entry to its final name. */
export async function transfer(
  args: Transfer,
  ctx: Context,
  around: AroundMove = (_, move) => move(true),
): Promise<Transferred> {
  const { source, destination, copy, permanent } = args;
  const attempt = (canRename: boolean) =>
    transact(
      ctx,
      { permanent, plansSlowly: copy || !canRename },
      (plan) => around(plan, (mayRename) => planTransfer(plan, args, canRename && mayRename, ctx)),
    );
  // Only trying tells whether two paths are on one file system.
  const { change_id } = await attempt(true).catch((error) =>
    systemCode(error.cause) === "EXDEV" ? attempt(false) : Promise.reject(error)
  );
  return { source, destination, action: copy ? "copied" : "moved", change_id };
}

async function planTransfer(
  plan: Plan,
  args: Transfer,
  canRename: boolean,
  { view, signal }: Context,
): Promise<void> {
  const { source, destination, copy, overwrite, filesOnly } = args;
  const from = asStored(plan.locate(source, copy ? "read" : "entry"));
  const to = plan.locate(destination, "entry");
  const info = lstat(from);
  if (!info || (filesOnly && !info.isSymlink)) requireFile(info, view.path(source));
  const isOneEntry = onlyChangesCase({ from, path: to });
  if (!copy && isOneEntry) return await plan.rename(from, to);
  // `isWithin` goes by the platform, but one of its volumes may tell a.txt from A.txt.
  const areTwoByCase = !isOneEntry && from !== to && from.toLowerCase() === to.toLowerCase();
  if (
    (!areTwoByCase && (isWithin(to, from) || isWithin(from, to))) ||
    (info!.isSymlink && stat(from) && Deno.realPathSync(from) === to)
  ) {
    const cause = `${view.path(source)} and ${
      view.path(destination)
    } are the same, or one lies inside the other.`;
    throw new ToolError(
      "conflict",
      cause,
      "Nothing was changed. The destination is the new path itself, not its folder.",
    );
  }
  const existing = lstat(to);
  if (existing?.isDirectory && !info!.isDirectory && (filesOnly || !overwrite)) {
    throw new ToolError(
      "conflict",
      `${view.path(destination)} is a folder.`,
      "Give the file's whole new path, with its name.",
    );
  }
  if (existing && !overwrite) throw alreadyExists(view.path(destination));
  if (copy && existing?.isFile && info!.isFile) {
    return await plan.writeFile(to, { file: from, offset: 0, size: info!.size }, {
      mode: modeOf(info!),
      mtime: info!.mtime?.getTime(),
    });
  }
  if (existing) await removeTree(plan, to, signal);
  if (!copy && canRename) return await moveTree(plan, from, to, signal);
  await copyTree(plan, from, to, signal);
  if (!copy) await removeTree(plan, from, signal);
}

export function renderTransfer(result: Transferred, view: View): string {
  return renderChange(
    `${view.path(result.source)}: ${result.action} to ${view.path(result.destination)}`,
    result,
    view,
  );
}
