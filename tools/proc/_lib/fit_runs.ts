import { replySize } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { logFolder } from "../../_engines/process/mod.ts";
import { showCommand } from "./run_report.ts";
import type { Run, RunResult } from "./runner.ts";

/** What a reply adds to each run: its index and outcome, labels or dropped counts. */
const FRAME_BYTES = 80;
/** What naming a log adds besides its folder. */
const LOG_NAME_BYTES = 32;

/**
 * Shares the reply among the runs' streams. A short stream stays whole and leaves its room to the long.
 * A run that loses anything gets a log file.
 */
export function fitRuns(runs: Run[], ctx: Context): RunResult[] {
  const { settings } = ctx;
  const budget = ctx.page().room;
  const { format } = settings;
  // A very long command is echoed in JSON. The pipeline then cuts that, and the output keeps its room.
  const frameSize = ({ result }: Run): number =>
    format === "json"
      ? Math.min(replySize(JSON.stringify(result)) + FRAME_BYTES, budget / 2)
      : replySize(showCommand(result.command) + (result.log_path ?? "")) + FRAME_BYTES;
  let room = budget - runs.reduce((sum, run) => sum + frameSize(run), 0);
  const streams = runs
    .flatMap(({ result, outputs, log }) =>
      outputs.map((each) => {
        const size = (each.whole ?? each.output).size(format, each.maxChars);
        return { ...each, result, log, size };
      })
    )
    .sort((a, b) => a.size - b.size);
  streams.forEach(({ result, log, channel, output, redraws, whole, maxChars, size }, index) => {
    const share = Math.max(0, room / (streams.length - index));
    if (whole?.fits(share, format, maxChars)) {
      result[channel] = whole.head;
      room -= size;
      return;
    }
    const forLogName = log && (size > share || redraws > 0)
      ? replySize(logFolder(settings)) + LOG_NAME_BYTES
      : 0;
    const { text, dropped } = output.cut(Math.max(0, share - forLogName), format, maxChars);
    result[channel] = text;
    if (dropped > 0) result[`${channel}_dropped_bytes`] = dropped;
    if (redraws > 0) result.redraws = (result.redraws ?? 0) + redraws;
    if (dropped > 0 || redraws > 0) Object.assign(result, log?.save());
    room -= Math.min(output.size(format, maxChars) + forLogName, share);
  });
  return runs.map(({ result }) => result);
}
