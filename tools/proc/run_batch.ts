import * as z from "zod";
import { counted } from "#base/text/strings.ts";
import { recordCommand, recordField, renderCommandChanges } from "../_engines/history/command_changes.ts";
import { type Context, defineTool } from "../tool.ts";
import { FULL_RUN_FIELDS, launchFor, reasonField } from "./_lib/command_fields.ts";
import { adviceFor, outcomeOf, outputOf, showCommand } from "./_lib/run_report.ts";
import { fitRuns } from "./_lib/fit_runs.ts";
import { inputOf, type Run, runCommand, type RunRequest } from "./_lib/runner.ts";
import { compileFilter, describeShortened } from "./_lib/output/shortening.ts";
import { describeLog } from "./_lib/output/log.ts";
import { settleConfinement } from "./_lib/confinement.ts";
import { auditFailures } from "./_lib/audit.ts";

const MAX_COMMANDS = 200;

export default defineTool({
  name: "proc_run_batch",
  level: "L3",
  description: "Run several programs in order, each as proc_run does. All are vetted before the first runs.",
  details:
    `At most ${MAX_COMMANDS} commands. A timeout or a program that cannot start counts as a failure. ` +
    "One `change_id` covers them all. " +
    "A command that goes on in the background ends the batch. The CLI exits with 1 if any command failed.",
  input: z.object({
    commands: z.array(z.object(FULL_RUN_FIELDS)).min(1).max(MAX_COMMANDS),
    reason: reasonField,
    continue_on_error: z.boolean().default(true).describe("Default true"),
    record: recordField,
  }),
  examples: [{
    commands: [{ command: "npm run lint" }, { command: "npm test", timeout_sec: 300 }],
    reason: "check before committing",
    continue_on_error: false,
  }],
  async run({ commands, reason, continue_on_error, record }, ctx) {
    // A fault in a later command's encoding or filter must stop the first one too.
    for (const item of commands) {
      if (item.encoding) await inputOf(item, await launchFor(item, ctx));
      if (item.filter) await compileFilter(item.filter, ctx);
    }
    await settleConfinement(commands, reason, ctx);
    const facts = {
      record,
      reason,
      commands: commands.map((item) => item.command),
      folders: commands.map((item) => item.cwd ?? ctx.paths.base),
    };
    const requests = commands.map((item) => ({ ...item, reason, record }));
    const { value: runs, changes } = await recordCommand(
      ctx,
      facts,
      () => runInOrder(requests, continue_on_error, ctx),
    );
    const results = fitRuns(runs, ctx).map((result, index) => ({ index, ...result }));
    const failed_count = results.filter((result) => result.returncode !== 0).length;
    return {
      reason,
      continue_on_error,
      requested_count: commands.length,
      executed_count: results.length,
      failed_count,
      aborted: ctx.signal.aborted || results.length < commands.length ||
        (failed_count > 0 && !continue_on_error),
      results,
      ...changes,
    };
  },
  needs: ({ commands }) => ({ stateful: commands.some((item) => item.on_timeout === "background") }),
  cli: { exitCode: ({ failed_count }) => failed_count > 0 ? 1 : 0 },
  render({ results, requested_count, executed_count, failed_count }, view) {
    const skipped = requested_count - executed_count;
    return [
      ...results.flatMap((result) => [
        view.paint("strong", `[${result.index}] ${showCommand(result.command)}: ${outcomeOf(result)}`),
        ...outputOf(result, view),
        ...result.shortened ? [view.paint("faint", describeShortened(result.shortened))] : [],
        ...result.log_path ? [view.paint("faint", `[log: ${result.log_path}]`)] : [],
      ]),
      `${counted(executed_count, "command")} ran, ${failed_count} failed${
        skipped ? `, ${skipped} not run` : ""
      }.`,
    ].join("\n");
  },
  notes(result, view) {
    const { results } = result;
    const cut = results.find((run) => run.log_error) ?? results.find((run) => run.log_path);
    const readers = `${view.tool("fs_search_text")} or ${view.tool("fs_read_text")}`;
    const logs = cut?.log_error
      ? describeLog(cut, view)
      : `What was left out is in the logs, for ${readers}.`;
    return [...cut ? [logs] : [], ...adviceFor(results, view), ...renderCommandChanges(result, view)];
  },
  audit: ({ failed_count }) => auditFailures(failed_count),
});

async function runInOrder(requests: RunRequest[], continueOnError: boolean, ctx: Context): Promise<Run[]> {
  const runs: Run[] = [];
  for (const [index, request] of requests.entries()) {
    const label = showCommand(request.command);
    ctx.progress(index, requests.length, label);
    await ctx.stream?.("stderr", `${ctx.view.paint("strong", `[${index}] ${label}`)}\n`);
    const run = await runCommand(request, ctx, { stream: true, tolerant: true });
    runs.push(run);
    // The next command may depend on one that is still running.
    if (ctx.signal.aborted || run.result.process_id) break;
    if (run.result.returncode !== 0 && !continueOnError) break;
  }
  ctx.progress(runs.length, requests.length);
  return runs;
}
