import * as z from "zod";
import { counted } from "#base/text/strings.ts";
import { recordCommand, recordField, renderCommandChanges } from "../_engines/history/command_changes.ts";
import { rare } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { reasonField, RUN_FIELDS } from "./_lib/command_fields.ts";
import { outcomeOf, outputOf, showCommand } from "./_lib/run_report.ts";
import { fitRuns } from "./_lib/fit_runs.ts";
import { type Run, runCommand, type RunRequest } from "./_lib/runner.ts";
import { summarise } from "./_lib/statistics.ts";
import { settleConfinement } from "./_lib/confinement.ts";
import { auditFailures } from "./_lib/audit.ts";

const KEPT_CHARS = 2000;

export default defineTool({
  name: "perf_benchmark",
  level: "L3",
  description: "Time a command over several runs, under proc_run's policy. " +
    "Gives mean, standard deviation, median, p95, min and max.",
  details:
    "Times are wall-clock and include starting the program and its sandbox. Warm-up runs come first and are not " +
    "counted. A timeout is a failure; failed runs stay in the figures, and the CLI then exits with 1. " +
    `Each run keeps ${KEPT_CHARS} characters of each stream.`,
  input: z.object({
    ...RUN_FIELDS,
    reason: reasonField,
    samples: z.number().int().min(1).max(100).default(5),
    warmup: z.number().int().min(0).max(100).default(0),
    fail_fast: z.boolean().default(false),
    record: rare(recordField),
  }),
  examples: [{ command: ["git", "status"], reason: "time the status check", samples: 20, warmup: 2 }],
  async run({ samples, warmup, fail_fast, record, ...launch }, ctx) {
    await settleConfinement([launch], launch.reason, ctx);
    const request = { ...launch, max_stdout_chars: KEPT_CHARS, max_stderr_chars: KEPT_CHARS };
    const facts = {
      record,
      reason: launch.reason,
      commands: [launch.command],
      folders: [launch.cwd ?? ctx.paths.base],
    };
    const measure = (): Promise<Run[]> => runSamples(request, { samples, warmup, fail_fast }, ctx);
    const { value: measured, changes } = await recordCommand(ctx, facts, measure);
    const runs = fitRuns(measured, ctx);
    const summary = {
      samples_requested: samples,
      samples_executed: runs.length,
      warmup_runs: warmup,
      non_zero_count: runs.filter((run) => run.returncode !== 0).length,
      timed_out_count: runs.filter((run) => run.timed_out).length,
      ...summarise(runs.map((run) => run.duration_ms)),
    };
    return { summary, runs, ...changes };
  },
  cli: { positionals: ["command"], exitCode: ({ summary }) => summary.non_zero_count > 0 ? 1 : 0 },
  render({ summary, runs }, view) {
    const { samples_requested, samples_executed, warmup_runs, non_zero_count, timed_out_count } = summary;
    const part = samples_executed < samples_requested ? `${samples_executed} of ` : "";
    const failed = runs.find((run) => run.returncode !== 0);
    return [
      `${showCommand(runs[0].command)}: ${part}${counted(samples_requested, "run")}` +
      (warmup_runs > 0 ? ` after ${counted(warmup_runs, "warm-up")}` : ""),
      `${view.paint("strong", `mean ${summary.mean_ms} ms ± ${summary.stddev_ms}`)}, ` +
      `median ${summary.median_ms}, p95 ${summary.p95_ms}, min ${summary.min_ms}, max ${summary.max_ms}`,
      ...failed
        ? [
          `${non_zero_count} failed${timed_out_count > 0 ? ` (${timed_out_count} timed out)` : ""}; the ` +
          `figures include them. Run ${runs.indexOf(failed) + 1}: ${outcomeOf(failed)}`,
          ...outputOf(failed, view),
        ]
        : [],
    ].join("\n");
  },
  notes: (
    result,
    view,
  ) => [...result.runs.find((run) => run.hints)?.hints ?? [], ...renderCommandChanges(result, view)],
  audit: ({ summary }) => auditFailures(summary.non_zero_count),
});

async function runSamples(
  request: RunRequest,
  { samples, warmup, fail_fast }: { samples: number; warmup: number; fail_fast: boolean },
  ctx: Context,
): Promise<Run[]> {
  const measured: Run[] = [];
  const total = warmup + samples;
  let done = 0;
  while (done < total && !ctx.signal.aborted) {
    ctx.progress(done, total, done < warmup ? `warm-up ${done + 1}` : `run ${done - warmup + 1}`);
    const run = await runCommand(request, ctx, { withoutLog: true });
    if (run.result.cancelled) break;
    if (done++ < warmup) continue;
    measured.push(run);
    if (fail_fast && run.result.returncode !== 0) break;
  }
  if (measured.length === 0) ctx.signal.throwIfAborted();
  ctx.progress(done, total);
  return measured;
}
