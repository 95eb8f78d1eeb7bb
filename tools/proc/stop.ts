import * as z from "zod";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { describeState, findProcess, processIdField, stateOf } from "./_lib/background.ts";
import { secondsField } from "./_lib/command_fields.ts";
import { pageNotes, takePage, withOutput } from "./_lib/output/log_page.ts";
import { auditCommand } from "./_lib/audit.ts";

const LAST_WORDS_BYTES = 2000;

export default defineTool({
  name: "proc_stop",
  level: "L3",
  stateful: "existing",
  description: "End a background process and its whole tree. Returns the end of its unread output.",
  details: "It sends SIGTERM, then SIGKILL; on Windows the tree is ended by force at once. Stopping a " +
    "process that has ended is no error: `stopped` is false. Its log stays readable.",
  hints: { openWorld: false },
  input: z.object({
    process_id: processIdField,
    timeout_sec: rare(secondsField(0).default(3).describe("How long it may take to end before it is killed")),
  }),
  examples: [{ process_id: "web" }],
  async run({ process_id, timeout_sec }, ctx) {
    const process = findProcess(process_id, ctx);
    const stopped = !process.child.hasExited;
    await process.child.end(timeout_sec * 1000);
    await process.ended;
    const unreadFrom = process.shown;
    const from = Math.max(unreadFrom, process.log.end - LAST_WORDS_BYTES);
    const page = await takePage(process, from, ctx, false);
    // What was passed over is still new to the next read.
    if (from > unreadFrom) process.shown = unreadFrom;
    return { ...stateOf(process), stopped, ...page, skipped_bytes: from - unreadFrom };
  },
  cli: { positionals: ["process_id"] },
  render: (result) =>
    withOutput(`${result.stopped ? "Stopped" : "Already over"}: ${describeState(result)}.`, result),
  notes: (result, view) => [
    ...result.skipped_bytes > 0
      ? [`${view.tool("proc_read")} gives the ${result.skipped_bytes} unread bytes before this.`]
      : [],
    ...pageNotes(result, view),
  ],
  audit: auditCommand,
});
