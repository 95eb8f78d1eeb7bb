import * as z from "zod";
import { defineTool } from "../tool.ts";
import { allProcesses, describeState, stateOf } from "./_lib/background.ts";
import { showCommand, showDuration } from "./_lib/run_report.ts";

export default defineTool({
  name: "proc_list",
  level: "L1",
  stateful: "existing",
  description: "List the background processes, running and ended.",
  input: z.object({}),
  examples: [{}],
  run() {
    const processes = allProcesses().map((process) => ({
      ...stateOf(process),
      changed: undefined,
      command: process.launch.command,
      cwd: process.launch.cwd,
      reason: process.reason,
      started_at: process.startedAt / 1000,
      duration_ms: Math.round(process.exit?.durationMs ?? Date.now() - process.startedAt),
      total_bytes: process.log.end,
      unread_bytes: process.log.end - process.shown,
    }));
    return { count: processes.length, processes };
  },
  render: ({ processes }, view) =>
    processes.map((each) => {
      const folder = view.path(each.cwd) === "." ? "" : ` in ${view.path(each.cwd)}`;
      return `${describeState(each)} after ${showDuration(each.duration_ms)}, ` +
        `${each.unread_bytes} bytes unread: ${showCommand(each.command)}${folder}` +
        (each.change_id ? ` (change_id ${each.change_id})` : "");
    }).join("\n") || "No background processes.",
});
