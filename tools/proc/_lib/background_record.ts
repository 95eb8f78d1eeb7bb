// The record for undo of a process that outlives its call.
import { type CommandChanges, startRecording } from "../../_engines/history/command_changes.ts";
import type { Context } from "../../tool.ts";
import type { CommandLaunch } from "./command_fields.ts";

/** Ends the record. Its warnings come with it, as the call that began it has long been answered. */
export type FinishRecord = () => Promise<{ changes: CommandChanges; warnings: string[] }>;

/** Records the state of the workspace now. Throws if it cannot. */
export async function beginRecord(
  { command, cwd }: CommandLaunch,
  { reason, record }: { reason: string; record?: boolean },
  ctx: Context,
): Promise<FinishRecord> {
  let warn = ctx.warn;
  const facts = { record, reason, commands: [command], folders: [cwd], background: true };
  const recording = await startRecording({ ...ctx, warn: (message) => warn(message) }, facts);
  return async () => {
    const warnings: string[] = [];
    warn = (message) => void warnings.push(message);
    return { changes: await recording.finish(), warnings };
  };
}
