import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { formatBytes } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { compilePattern, describeWait, WAIT_SECONDS, type Waited, waitOn } from "./_lib/awaiting.ts";
import {
  describeState,
  findProcess,
  MAX_ENDED,
  processIdField,
  type ProcessState,
  requireScreen,
  stateOf,
} from "./_lib/background.ts";
import { secondsField, waitForField } from "./_lib/command_fields.ts";
import { LOG_BYTES } from "./_lib/output/log.ts";
import {
  describeScreen,
  pageNotes,
  startOfRead,
  takePage,
  takeUnread,
  withOutput,
} from "./_lib/output/log_page.ts";

function statusLine(result: ProcessState & Partial<Waited>): string {
  return `${describeState(result)}${describeWait(result)}.`;
}

export default defineTool({
  name: "proc_read",
  level: "L1",
  stateful: "existing",
  description: "Read a background process's new output (stdout and stderr together) and its exit code. " +
    `With wait_for or wait_for_exit it waits ${WAIT_SECONDS} s; timeout_sec alone waits for any output.`,
  details:
    `A read reaches the last ${
      formatBytes(LOG_BYTES)
    } of a log, and \`log_path\` names a file with the rest. ` +
    `The last ${MAX_ENDED} ended processes stay readable. ` +
    "After a wait, `outcome` is pattern, output, exited or timeout. A terminal's screen is shown by default " +
    "when the program draws on it. The CLI prints the log or the screen on " +
    "stdout and the state on stderr, and exits with 1 when what was awaited did not appear.",
  input: z.object({
    process_id: processIdField,
    offset: z.number().int().optional().describe("Byte to start at; negative counts from the end"),
    wait_for: waitForField("Regex"),
    wait_for_exit: z.boolean().default(false),
    timeout_sec: secondsField(0).optional(),
    screen: z.boolean().optional().describe("Show what its tty shows"),
  }),
  examples: [{ process_id: "web" }, { process_id: "web", wait_for: "GET /health", timeout_sec: 10 }],
  async run({ process_id, offset, wait_for, wait_for_exit, timeout_sec, screen }, ctx) {
    const process = findProcess(process_id, ctx);
    if (screen) requireScreen(process, { screen });
    const from = startOfRead(process, offset);
    if (from > process.log.end) {
      const cause = `offset ${from} is past the end of the log, which is at ${process.log.end}.`;
      throw new ToolError(
        "invalid_arguments",
        cause,
        advice`Leave out ${{ args: { offset } }} to get the new output.`,
      );
    }
    const pattern = await compilePattern(wait_for, ctx);
    const rows = (): string[] => screen || process.screen!.isDrawn ? process.screen!.rows() : [];
    const awaited = pattern !== undefined || wait_for_exit;
    const seconds = timeout_sec ?? (awaited ? WAIT_SECONDS : 0);
    const waited = awaited || seconds > 0
      ? await waitOn(process, { pattern, rows, output: !awaited, from, seconds }, ctx)
      : undefined;
    // A cancelled reply is never read, so its output must stay new.
    ctx.signal.throwIfAborted();
    const found = awaited ? waited!.outcome === "pattern" || (wait_for_exit && !!process.exit) : null;
    const page = await (offset === undefined
      ? takeUnread(process, ctx, screen)
      : takePage(process, from, ctx, screen ?? false));
    return { ...stateOf(process), ...waited, found, ...page };
  },
  cli: {
    positionals: ["process_id"],
    exitCode: ({ found }) =>
      found === false ? 1 : 0,
  },
  render: (result, view) =>
    view.entrance === "cli"
      ? (result.screen === undefined ? result.output : `${result.screen}\n`)
      : withOutput(statusLine(result), result),
  notes: (result, view) => [
    ...view.entrance === "cli" ? [statusLine(result)] : [],
    ...view.entrance === "cli" && result.screen !== undefined ? [describeScreen(result)] : [],
    ...result.found === false && !result.running ? ["wait_for did not appear in this output."] : [],
    ...result.found === false && result.offset > 0
      ? [`This starts at byte ${result.offset}; ${view.args({ offset: 0 })} includes the earlier output.`]
      : [],
    ...pageNotes(result, view),
  ],
});
