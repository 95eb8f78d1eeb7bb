import * as z from "zod";
import { ToolError } from "../../policy/_base/errors.ts";
import { formatBytes } from "../../policy/_base/text.ts";
import { defineTool } from "../tool.ts";
import { compilePattern, type Waited, waitOn } from "./_lib/awaiting.ts";
import {
  describeState,
  findProcess,
  MAX_ENDED,
  processIdField,
  type ProcessState,
  stateOf,
} from "./_lib/background.ts";
import { secondsField } from "./_lib/command_fields.ts";
import { LOG_BYTES } from "./_lib/log.ts";
import { pageNotes, startOfRead, takePage, withOutput } from "./_lib/log_page.ts";

const WAIT_SECONDS = 30;

function statusLine(result: ProcessState & Partial<Waited>): string {
  const why = {
    pattern: `; wait_for matched: ${JSON.stringify(result.matched_line)}`,
    timeout: "; the wait ran out",
  }[result.outcome as string] ?? "";
  return `${describeState(result)}${why}.`;
}

export default defineTool({
  name: "proc_read",
  level: "L1",
  stateful: "existing",
  description: "Read a background process's new output (stdout and stderr together) and its exit code. " +
    `With wait_for or wait_for_exit it waits ${WAIT_SECONDS} s; timeout_sec alone waits for any output.`,
  details: `A log keeps its last ${formatBytes(LOG_BYTES)}, and the last ${MAX_ENDED} ended processes stay ` +
    "readable. After a wait, `outcome` is pattern, output, exited or timeout. The CLI prints the log on " +
    "stdout and the state on stderr, and exits with 1 when what was awaited did not appear.",
  input: z.object({
    process_id: processIdField,
    offset: z.number().int().optional().describe("Byte to start at; negative counts from the end"),
    wait_for: z.string().min(1).optional().describe("Regex"),
    wait_for_exit: z.boolean().default(false),
    timeout_sec: secondsField(0).optional(),
  }),
  examples: [{ process_id: "web" }, { process_id: "web", wait_for: "GET /health", timeout_sec: 10 }],
  async run({ process_id, offset, wait_for, wait_for_exit, timeout_sec }, ctx) {
    const process = findProcess(process_id, ctx.view);
    const from = startOfRead(process, offset);
    if (from > process.log.end) {
      const cause = `offset ${from} is past the end of the log, which is at ${process.log.end}.`;
      throw new ToolError("invalid_arguments", cause, "Leave offset out to get the new output.");
    }
    const pattern = wait_for === undefined ? undefined : await compilePattern(wait_for);
    const awaited = pattern !== undefined || wait_for_exit;
    const seconds = timeout_sec ?? (awaited ? WAIT_SECONDS : 0);
    const waited = awaited || seconds > 0
      ? await waitOn(process, { pattern, output: !awaited, from, seconds }, ctx)
      : undefined;
    // A cancelled reply is never read, so its output must stay new.
    ctx.signal.throwIfAborted();
    const found = awaited ? waited!.outcome === "pattern" || (wait_for_exit && !!process.exit) : null;
    return { ...stateOf(process), ...waited, found, ...takePage(process, from, ctx) };
  },
  cli: { positionals: ["process_id"], exitCode: ({ found }) => found === false ? 1 : 0 },
  render: (result, view) => view.entrance === "cli" ? result.output : withOutput(statusLine(result), result),
  notes: (result, view) => [
    ...view.entrance === "cli" ? [statusLine(result)] : [],
    ...result.found === false && !result.running ? ["wait_for did not appear in this output."] : [],
    ...result.found === false && result.offset > 0
      ? [`This starts at byte ${result.offset}; ${view.args({ offset: 0 })} includes the earlier output.`]
      : [],
    ...pageNotes(result, view),
  ],
});
