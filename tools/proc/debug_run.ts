import * as z from "zod";
import { defineTool } from "../tool.ts";
import { reasonField, RUN_FIELDS } from "./_lib/command_fields.ts";
import { exitCodeOf, notesForRun, renderRun } from "./_lib/run_report.ts";
import { fitRuns } from "./_lib/fit_runs.ts";
import { runCommand } from "./_lib/runner.ts";
import { auditCommand } from "./_lib/audit.ts";

export default defineTool({
  name: "debug_run",
  level: "L3",
  description: "As proc_run, but a program that cannot start is an error.",
  input: z.object({ ...RUN_FIELDS, reason: reasonField }),
  examples: [{
    command: ["node", "--trace-warnings", "app.js"],
    reason: "find where the warning comes from",
  }],
  run: async (args, ctx) => fitRuns([await runCommand(args, ctx, { stream: true })], ctx)[0],
  cli: { positionals: ["command"], exitCode: exitCodeOf },
  render: renderRun,
  notes: notesForRun,
  audit: auditCommand,
});
