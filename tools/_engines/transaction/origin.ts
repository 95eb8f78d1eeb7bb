// Who makes a change, and in which turn. A client's hook notes each turn in a file, because the hook and the
// server that then edits may be two processes.
import { join } from "node:path";
import { lstat, mayExist, namesIn, readJson, removeIfThere } from "#base/files/entries.ts";
import { replaceText } from "#base/files/flush.ts";
import type { Actor, Context } from "../../tool.ts";
import { hashText } from "./content.ts";

const FORGET_AFTER_MS = 7 * 24 * 60 * 60 * 1000;

/** What follows one prompt, until the next. */
export interface Turn {
  /** Also the id of the checkpoint that was taken at its start. */
  id: string;
  /** The first line, with secrets masked. */
  prompt: string;
}

export interface Origin {
  actor: Actor;
  turn?: Turn;
}

/** As stored in `turns/HASH`, one for each conversation. */
export interface LatestTurn extends Origin {
  format: 1;
  turn: Turn;
  workspace: string;
  hasEnded?: boolean;
}

type Caller = Pick<Context, "actor" | "settings">;

function fileOf({ actor, settings }: Caller): string {
  return join(settings.stateDir, "turns", hashText(`${actor?.client} ${actor?.conversation}`));
}

function turnFiles({ settings }: Caller): string[] {
  const folder = join(settings.stateDir, "turns");
  return mayExist(folder) ? namesIn(folder).map((name) => join(folder, name)) : [];
}

export function latestTurn(ctx: Caller): LatestTurn | undefined {
  return mayExist(fileOf(ctx)) ? readJson(fileOf(ctx)) : undefined;
}

export function noteTurn(ctx: Caller, turn: Turn, hasEnded = false): void {
  const { actor = { client: "cli" }, settings: { workspace } } = ctx;
  const latest: LatestTurn = { format: 1, actor, turn, workspace, hasEnded };
  replaceText(fileOf(ctx), JSON.stringify(latest), { flush: false });
  for (const file of hasEnded ? turnFiles(ctx) : []) {
    if (Date.now() - (lstat(file)?.mtime?.getTime() ?? Infinity) > FORGET_AFTER_MS) removeIfThere(file);
  }
}

/**
 * Where hooks run through the CLI, the server has another id for the conversation than they have. Its calls then
 * belong to the turn that its client has open in its workspace.
 */
export function originOf(ctx: Caller): Origin {
  const { actor, settings } = ctx;
  if (!actor) return { actor: { client: "cli" } };
  const latest = latestTurn(ctx) ?? turnFiles(ctx).flatMap((file) => readJson<LatestTurn>(file) ?? [])
    .filter((each) =>
      each.actor.client === actor.client && each.workspace === settings.workspace && !each.hasEnded
    )
    .sort((a, b) => a.turn.id < b.turn.id ? 1 : -1)[0];
  return latest ? { actor: latest.actor, turn: latest.turn } : { actor };
}
