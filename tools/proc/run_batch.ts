import * as z from "zod";
import { counted } from "../../policy/_base/text.ts";
import { defineTool } from "../tool.ts";
import { launchFor, OUTPUT_LIMIT_FIELDS, reasonField, RUN_FIELDS } from "./_lib/command_fields.ts";
import { adviceFor, outcomeOf, outputOf, showCommand } from "./_lib/run_report.ts";
import { fitRuns, type Run, runCommand } from "./_lib/runner.ts";
import { auditFailures } from "./_lib/audit.ts";

const MAX_COMMANDS = 200;

export default defineTool({
  name: "proc_run_batch",
  level: "L3",
  description: "Run several programs in order, each as proc_run does. All are vetted before the first runs.",
  details:
    `At most ${MAX_COMMANDS} commands. A timeout or a program that cannot start counts as a failure. ` +
    "The CLI exits with 1 if any command failed.",
  input: z.object({
    commands: z.array(z.object({ ...RUN_FIELDS, ...OUTPUT_LIMIT_FIELDS })).min(1).max(MAX_COMMANDS),
    reason: reasonField,
    continue_on_error: z.boolean().default(true),
  }),
  examples: [{
    commands: [{ command: "npm run lint" }, { command: "npm test", timeout_sec: 300 }],
    reason: "check before committing",
    continue_on_error: false,
  }],
  async run({ commands, reason, continue_on_error }, ctx) {
    // An unknown encoding in a later command must stop the first one too.
    for (const item of commands) if (item.encoding) await launchFor(item, ctx);
    const runs: Run[] = [];
    for (const [index, item] of commands.entries()) {
      const label = showCommand(item.command);
      ctx.progress(index, commands.length, label);
      await ctx.stream?.("stderr", `${ctx.view.paint("strong", `[${index}] ${label}`)}\n`);
      const run = await runCommand({ ...item, reason }, ctx, { stream: true, tolerant: true });
      runs.push(run);
      if (ctx.signal.aborted || (run.result.returncode !== 0 && !continue_on_error)) break;
    }
    ctx.progress(runs.length, commands.length);
    const results = fitRuns(runs, ctx).map((result, index) => ({ index, ...result }));
    const failed_count = results.filter((result) => result.returncode !== 0).length;
    return {
      reason,
      continue_on_error,
      requested_count: commands.length,
      executed_count: results.length,
      failed_count,
      aborted: ctx.signal.aborted || (failed_count > 0 && !continue_on_error),
      results,
    };
  },
  cli: { exitCode: ({ failed_count }) => failed_count > 0 ? 1 : 0 },
  render({ results, requested_count, executed_count, failed_count }, view) {
    const skipped = requested_count - executed_count;
    return [
      ...results.flatMap((result) => [
        view.paint("strong", `[${result.index}] ${showCommand(result.command)}: ${outcomeOf(result)}`),
        ...outputOf(result, view),
      ]),
      `${counted(executed_count, "command")} ran, ${failed_count} failed${
        skipped ? `, ${skipped} not run` : ""
      }.`,
    ].join("\n");
  },
  notes: ({ results }, view) => adviceFor(results, view),
  audit: ({ failed_count }) => auditFailures(failed_count),
});
