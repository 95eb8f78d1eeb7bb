// The record for undo of a process that outlives its call.
import { withLatestDenials } from "../../../policy/changed_settings.ts";
import { PathPolicy } from "../../../policy/paths.ts";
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
  // The recording keeps this context, which is brought up to date before the second snapshot.
  const own = { ...ctx };
  const facts = { record, reason, commands: [command], folders: [cwd], background: true };
  const recording = await startRecording(own, facts);
  return async () => {
    const warnings: string[] = [];
    own.warn = (message) => void warnings.push(message);
    own.settings = withLatestDenials(ctx.settings);
    own.paths = new PathPolicy(own.settings, ctx.paths.base);
    return { changes: await recording.finish(), warnings };
  };
}
