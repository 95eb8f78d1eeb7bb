import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { rare, withRole } from "../fields.ts";
import { recordField } from "../_engines/history/command_changes.ts";
import { defineTool } from "../tool.ts";
import { within } from "#base/async/waiting.ts";
import { compilePattern, describeWait, isListening, type WaitEnd, waitOn } from "./_lib/awaiting.ts";
import { type Background, describeState, MAX_RUNNING, startProcess, stateOf } from "./_lib/background.ts";
import {
  LAUNCH_FIELDS,
  launchFor,
  reasonField,
  secondsField,
  unconfinedField,
  waitForField,
} from "./_lib/command_fields.ts";
import { pageNotes, takeUnread, withOutput } from "./_lib/output/log_page.ts";
import { cutsNetwork, settleConfinement } from "./_lib/confinement.ts";
import { auditCommand } from "./_lib/audit.ts";

/** With nothing to wait for, long enough to see a program that fails at once. */
const SETTLE_MS = 250;

async function endsAtOnce({ child, ended }: Background): Promise<boolean> {
  if (!await within(SETTLE_MS, child.done)) return false;
  await ended;
  return true;
}

export default defineTool({
  name: "proc_start",
  level: "L3",
  stateful: true,
  description: "Start a server, watcher or long job in the background, under proc_run's policy. " +
    "Returns its process_id and first output once wait_for or wait_for_port appears, it exits, " +
    "or timeout_sec passes (it then keeps running).",
  details: "`outcome` says which: pattern, port, exited, timeout, or started when nothing was awaited. " +
    "Once it has ended, its replies give a `change_id` for `fs_undo`. " +
    "The CLI exits with 1 when what was awaited did not appear. A port that is already in use is an error. " +
    `At most ${MAX_RUNNING} processes run at once. They end with the MCP server or the CLI host.`,
  input: z.object({
    ...LAUNCH_FIELDS,
    unconfined: unconfinedField,
    reason: reasonField,
    record: rare(recordField),
    wait_for: waitForField("Regex to await in its output"),
    wait_for_port: z.number().int().min(1).max(65535).optional().describe("Loopback port to await"),
    timeout_sec: secondsField(0).default(30),
    tty: z.boolean().default(false).describe("On a terminal, for prompts, menus, REPLs and editors"),
    cols: rare(z.number().int().min(2).max(500).default(120).describe("The terminal's width")),
    rows: rare(z.number().int().min(2).max(200).default(30).describe("The terminal's height")),
    process_id: rare(
      withRole("id", z.string()).regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u).optional().describe(
        "An id of your choice: up to 64 letters, digits, dots, dashes and underscores",
      ),
    ),
  }),
  examples: [
    { command: ["npm", "run", "dev"], reason: "serve the app", wait_for_port: 5173, process_id: "web" },
    { command: "tsc --watch", reason: "check types", wait_for: "Found \\d+ errors?" },
    { command: "git add -p", reason: "stage part of a file", tty: true, wait_for: "Stage this hunk" },
  ],
  async run(args, ctx) {
    const { wait_for, wait_for_port: port, timeout_sec: seconds, reason } = args;
    const pattern = await compilePattern(wait_for, ctx);
    if (port !== undefined && !args.unconfined && await cutsNetwork(ctx)) {
      throw new ToolError(
        "conflict",
        "The sandbox is offline, so no port in it can be reached from outside. Nothing was started.",
        advice`For a server, pass ${{ args: { unconfined: true } }}, which asks the user. Otherwise use ${{
          args: { wait_for: "..." },
        }}.`,
      );
    }
    if (port !== undefined && await isListening(port)) {
      const next = advice`Nothing was started. Choose another port, or see ${{ tool: "proc_list" }}.`;
      throw new ToolError("conflict", `Port ${port} is already in use, so it cannot show readiness.`, next);
    }
    await settleConfinement([args], reason, ctx);
    const launch = await launchFor(args, ctx, args.tty ? { cols: args.cols, rows: args.rows } : undefined);
    const process = await startProcess(launch, args, ctx);
    const rows = (): string[] => process.screen!.rows();
    const awaited = pattern !== undefined || port !== undefined;
    let waited: { outcome: WaitEnd | "started"; matched_line?: string };
    try {
      waited = awaited
        ? await waitOn(process, { pattern, rows, port, from: 0, seconds }, ctx)
        : { outcome: await endsAtOnce(process) ? "exited" : "started" };
      ctx.signal.throwIfAborted();
    } catch (error) {
      // Nobody will learn its id, so nobody could stop it.
      await process.child.end();
      await process.ended;
      throw error;
    }
    const { command, cwd } = process.launch;
    const ready = awaited ? waited.outcome === "pattern" || waited.outcome === "port" : null;
    const page = await takeUnread(process, ctx);
    return { ...stateOf(process), ...waited, ready, command, cwd, reason, ...page };
  },
  cli: {
    positionals: ["command"],
    exitCode: ({ ready, returncode }) => returncode || (ready === false ? 1 : 0),
  },
  render(result) {
    const why = {
      port: "; the port is open",
      timeout: ", but the wait ran out before it was ready",
      exited: result.ready === false ? " before it was ready" : "",
    }[result.outcome as string] ?? describeWait(result);
    return withOutput(`${describeState(result)}${why}.`, result);
  },
  notes: (result, view) => pageNotes(result, view),
  audit: auditCommand,
});
