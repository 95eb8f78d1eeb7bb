// The guard against accidents. It reads a command's text for what the command will delete or overwrite, has that
// recorded wherever it lies, and asks the person when no record could bring it back. It runs no part of the
// command, and does not see into the programs that the command starts.
import { entryLocation, realLocation } from "#base/files/location.ts";
import type { Context } from "../../tool.ts";
import { lookAt } from "./disk.ts";
import { type Danger, dangersOf, type Invocation } from "./follow.ts";
import type { Concern } from "./permission.ts";
import type { Target } from "./targets.ts";

export { onlyReads } from "./only_reads.ts";
export type { Invocation };

/**
 * Adds the command's targets to `ctx.endangered`. Throws a refusal if it needs the person's yes and gets none.
 * `isUnrecorded` says that an agent has turned the record off for this call.
 */
export async function guardCommand(
  invocation: Invocation,
  ctx: Context,
  isUnrecorded = false,
): Promise<void> {
  const { command } = invocation;
  await settle(
    await concernsAbout(invocation, ctx, isUnrecorded),
    "text" in command ? command.text : command.join(" "),
    ctx,
  );
}

/** The same for a client's own edit of these files, whose paths have their links resolved. */
export async function guardEdit(files: string[], ctx: Context): Promise<void> {
  const targets = files.filter((path) => lookAt(path)).map((path): Target => ({ path, effect: "overwrite" }));
  await settle(await concernsAmong([{ targets, isAllowed: false }], ctx), undefined, ctx);
}

/** The same for a file tool that an agent has told to keep no record. Without `paths`, it may write anywhere. */
export async function guardPermanent(paths: string[], ctx: Context): Promise<void> {
  const { isWorthKeeping } = await import("./obstacles.ts");
  const concerns: Concern[] = [];
  // A link in node_modules or the temp folder may lead into the project, as to a package of a monorepo.
  const places = paths.flatMap((path) => [entryLocation(path), realLocation(path)]);
  for (const path of paths.length > 0 ? new Set(places) : [ctx.settings.workspace]) {
    if (await isWorthKeeping(path, ctx)) concerns.push({ kind: "unrecorded", path, effect: "maybe" });
  }
  await settle(concerns, ctx.toolName, ctx);
}

/** What the person would be asked about. */
export async function concernsAbout(
  invocation: Invocation,
  ctx: Context,
  isUnrecorded = false,
): Promise<Concern[]> {
  const dangers = await dangersOf(invocation, ctx.settings.home, ctx.settings.allowCommands);
  return await concernsAmong(dangers, ctx, isUnrecorded);
}

async function concernsAmong(dangers: Danger[], ctx: Context, isUnrecorded = false): Promise<Concern[]> {
  const concerns: Concern[] = [];
  for (const { targets, remote, isAllowed } of dangers) {
    const obstacles = targets.length > 0
      ? await (await import("./obstacles.ts")).obstaclesTo(targets, ctx, isUnrecorded)
      : [];
    if (!isAllowed) concerns.push(...remote ? [remote] : [], ...obstacles.slice(0, 100));
  }
  return concerns;
}

async function settle(concerns: Concern[], command: string | undefined, ctx: Context): Promise<void> {
  if (concerns.length > 0) await (await import("./permission.ts")).requirePermission(concerns, command, ctx);
}
