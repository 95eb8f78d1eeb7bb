// What the tools that run commands need of recording. The rest loads only when a command is recorded.
import * as z from "zod";
import { once } from "#base/async/once.ts";
import type { Context, View } from "../../../tool.ts";
import type { ChangedPath } from "./difference.ts";

const loadRecording = once(() => import("./recording.ts"));

export const recordField = z.boolean().optional().describe("For fs_undo; default: true over MCP");

export interface CommandFacts {
  /** The caller's choice, if it made one. */
  record?: boolean;
  /** The words of the command, or of each in a batch. */
  commands: string[][];
  /** Where it runs. */
  folders?: (string | undefined)[];
}

/** Keys for a command's result. There are none if it changed nothing or was not recorded. */
export interface CommandChanges {
  change_id?: string;
  /** The first few. */
  changed?: ChangedPath[];
  changed_count?: number;
}

/** Runs `work` between two snapshots. If they cannot be taken it still runs, and the reply has a warning. */
export async function recordCommand<Value>(
  ctx: Context,
  facts: CommandFacts,
  work: () => Promise<Value>,
): Promise<{ value: Value; changes: CommandChanges }> {
  if (!(facts.record ?? ctx.settings.recordCommands)) return { value: await work(), changes: {} };
  const finish = await (await loadRecording()).startRecording(ctx, facts);
  let value: Value;
  try {
    value = await work();
  } catch (error) {
    await finish();
    throw error;
  }
  return { value, changes: await finish() };
}

/** One line, such as "Changed: a, b (deleted) and 3 more (change_id 0mvjyx1k2)", or none. */
export function renderCommandChanges(
  { change_id, changed = [], changed_count = 0 }: CommandChanges,
  view: View,
): string[] {
  if (!change_id) return [];
  const named = changed.map(({ path, status }) =>
    view.path(path) + (status === "modified" ? "" : ` (${status})`)
  );
  const more = changed_count > named.length ? ` and ${changed_count - named.length} more` : "";
  return [`Changed: ${named.join(", ")}${more} ${view.paint("faint", `(change_id ${change_id})`)}`];
}
