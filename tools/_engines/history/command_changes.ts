// What the tools that run commands need of the history. The rest loads only when a command is recorded.
import * as z from "zod";
import { once } from "#base/async/once.ts";
import { withRole } from "../../fields.ts";
import type { Context, View } from "../../tool.ts";
import type { ChangedPath } from "./snapshots/compare.ts";

const loadCommands = once(() => import("./commands.ts"));

export const recordField = withRole("record", z.boolean().optional().describe("For fs_undo; default: true"));

export interface CommandFacts {
  /** The caller's choice, if it made one. */
  record?: boolean;
  /** The words of the command, or of each in a batch. */
  commands: string[][];
  reason?: string;
  /** Where it runs. */
  folders?: (string | undefined)[];
  /** It goes on after the call. A checkpoint then keeps the state before it. */
  background?: boolean;
}

/** Keys for a command's result. There are none if it changed nothing or was not recorded. */
export interface CommandChanges {
  change_id?: string;
  /** The first few. */
  changed?: ChangedPath[];
  changed_count?: number;
  /** What it did to git, in words. */
  git_changes?: string[];
  /** Another command, or for a background process anyone, may have made some of these changes. */
  shared?: true;
}

export interface Recording {
  /** Call it when the command has ended. It never rejects, and a second call gives the same. */
  finish(): Promise<CommandChanges>;
}

/** Takes the snapshot before a command. If that fails it throws, and the command must not start. */
export async function startRecording(ctx: Context, facts: CommandFacts): Promise<Recording> {
  if (!(facts.record ?? ctx.settings.recordCommands)) return { finish: () => Promise.resolve({}) };
  return await (await loadCommands()).recordOwnCommand(ctx, facts);
}

/** Runs `work` between two snapshots. */
export async function recordCommand<Value>(
  ctx: Context,
  facts: CommandFacts,
  work: () => Promise<Value>,
): Promise<{ value: Value; changes: CommandChanges }> {
  const recording = await startRecording(ctx, facts);
  const value = await work().finally(recording.finish);
  return { value, changes: await recording.finish() };
}

/** One line, such as "Changed: a, b (deleted) and 3 more; git: main deleted (change_id 0mvjyx1k2)", or none. */
export function renderCommandChanges(changes: CommandChanges, view: View): string[] {
  const { change_id, changed = [], changed_count = 0, git_changes, shared } = changes;
  if (!change_id) return [];
  const named = changed.map(({ path, status }) =>
    view.path(path) + (status === "modified" ? "" : ` (${status})`)
  );
  const more = changed_count > named.length ? ` and ${changed_count - named.length} more` : "";
  const parts = [named.join(", ") + more, git_changes && `git: ${git_changes.join(", ")}`].filter(Boolean);
  const id = view.paint("faint", `(change_id ${change_id})`);
  const line = `Changed: ${parts.join("; ") || "only what is not recorded"} ${id}`;
  return [shared ? `${line}. Others were at work meanwhile, so some of this may be theirs.` : line];
}
