// Finds the entry of the history that a call's arguments mean.
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { RULES_TOOL } from "../../../../policy/rules_block.ts";
import type { Context } from "../../../tool.ts";
import { findEntry, type HistoryEntry, historyOf, pathsOf } from "../../../_engines/history/entries.ts";
import type { Summary } from "../../../_engines/transaction/record.ts";
import { isWriterRunning, Writer } from "../../../_engines/transaction/writer.ts";
import { Selection } from "./selection.ts";
import { workspaceAbove } from "./workspace.ts";

/** "0mvjyx1k2 (fs_delete)" or "0mvjyx1k2 (git clean)". */
export function nameOf({ kind, summary }: HistoryEntry): string {
  return `${summary.id} (${kind !== "edit" && summary.label || summary.tool})`;
}

function notFound(cause: string, { view }: Context): ToolError {
  return new ToolError("not_found", cause, `${view.tool("fs_history")} lists the changes.`);
}

/** `checkpointField` is the argument by which the calling tool takes a checkpoint. */
export function changeById(id: string, checkpointField: string, ctx: Context): HistoryEntry {
  const entry = findEntry(ctx.settings.stateDir, id);
  if (!entry) throw notFound(`No change ${id} is recorded.`, ctx);
  if (entry.kind !== "checkpoint") return entry;
  const next = `Pass ${ctx.view.args({ [checkpointField]: id })}.`;
  throw new ToolError("invalid_arguments", `${id} is a checkpoint, not a change.`, next);
}

/** By its id in any workspace, or the newest of that name in this one. */
export function checkpointBy(idOrName: string, ctx: Context): HistoryEntry {
  const { stateDir, workspace } = ctx.settings;
  const byId = findEntry(stateDir, idOrName);
  const entry = byId ??
    historyOf(stateDir, workspace).find(({ kind, summary }) =>
      kind === "checkpoint" && summary.label === idOrName
    );
  if (!entry) throw notFound(`No checkpoint ${idOrName} is recorded for ${workspace}.`, ctx);
  if (entry.kind === "checkpoint") return entry;
  const next = `Pass ${ctx.view.args({ change_id: idOrName })}.`;
  throw new ToolError("invalid_arguments", `${idOrName} is a change, not a checkpoint.`, next);
}

function touches(entry: HistoryEntry, places: Selection | undefined): boolean {
  return !places || pathsOf(entry).some((path) => places.touches(path));
}

/** The newest change of any kind, at these places if there are any. */
export function latestChange(places: Selection | undefined, ctx: Context): HistoryEntry {
  const { stateDir, workspace } = ctx.settings;
  const entry = historyOf(stateDir, workspace).find((each) =>
    each.kind !== "checkpoint" && each.summary.tool !== RULES_TOOL && touches(each, places)
  );
  if (!entry) throw notFound(`No change is recorded for ${places ? "that path" : workspace}.`, ctx);
  return entry;
}

/** Servers share a workspace's history, but each has a conversation of its own. A person at the CLI sees all. */
function isOtherServers(
  { byServer, writer }: Summary,
  { settings: { entrance, stateDir } }: Context,
): boolean {
  return entrance === "mcp" && byServer === true && writer !== Writer.of(stateDir).id &&
    isWriterRunning(stateDir, writer!);
}

/** What a bare undo takes back: the newest change that a tool made. It says what it passes over. */
export function latestToUndo(places: Selection | undefined, ctx: Context): HistoryEntry {
  const { settings: { stateDir, workspace }, view } = ctx;
  const [commands, ofOthers]: HistoryEntry[][] = [[], []];
  const entry = historyOf(stateDir, workspace).find((each) => {
    const { kind, summary, undoneBy, partsUndone } = each;
    if (kind === "checkpoint" || undoneBy || summary.undoes || summary.tool === RULES_TOOL) return false;
    if (!touches(each, places) || places?.isInside(new Selection(partsUndone.flat()))) return false;
    if (kind === "command") commands.push(each);
    else if (isOtherServers(summary, ctx)) ofOthers.push(each);
    else return true;
  });
  const byId = ([{ summary }]: HistoryEntry[]): string => `pass ${view.args({ change_id: summary.id })}`;
  if (commands.length > 0) {
    const count = `${counted(commands.length, "command")} changed files${entry ? " since" : ""}`;
    ctx.warn(`${count}, last ${nameOf(commands[0])}. To undo that, ${byId(commands)}.`);
  }
  if (ofOthers.length > 0) {
    const changes = counted(ofOthers.length, "later change");
    ctx.warn(
      `Passed over ${changes} of another server that is still running. To undo its last, ${byId(ofOthers)}.`,
    );
  }
  if (entry) return entry;
  const cause = `There is nothing to undo in ${workspace}${places ? " at those paths" : ""}.`;
  const above = workspaceAbove(ctx);
  throw notFound(above ? `${cause} ${above} has a history of its own.` : cause, ctx);
}

/** The newest change after this one that is in effect and touches one of the paths. */
export function laterChangeAt(
  paths: string[],
  { summary }: HistoryEntry,
  ctx: Context,
): HistoryEntry | undefined {
  const places = new Selection(paths);
  for (const entry of historyOf(ctx.settings.stateDir, summary.workspace)) {
    if (entry.summary.id <= summary.id) break;
    // An undo of a later change only cancels that one.
    const cancels = (entry.summary.undoes ?? "") >= summary.id;
    if (!entry.undoneBy && !cancels && touches(entry, places)) return entry;
  }
  return undefined;
}
