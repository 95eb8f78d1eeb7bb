import * as z from "zod";
import { recordCommand, recordField, renderCommandChanges } from "../_engines/history/command_changes.ts";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { reasonField, RUN_FIELDS } from "./_lib/command_fields.ts";
import { exitCodeOf, notesForRun, renderRun } from "./_lib/run_report.ts";
import { fitRuns } from "./_lib/fit_runs.ts";
import { runCommand } from "./_lib/runner.ts";
import { settleConfinement } from "./_lib/confinement.ts";
import { auditCommand } from "./_lib/audit.ts";

export default defineTool({
  name: "debug_run",
  level: "L3",
  description: "As proc_run, but a program that cannot start is an error.",
  input: z.object({ ...RUN_FIELDS, reason: reasonField, record: rare(recordField) }),
  examples: [{
    command: ["node", "--trace-warnings", "app.js"],
    reason: "find where the warning comes from",
  }],
  async run(args, ctx) {
    await settleConfinement([args], args.reason, ctx);
    const facts = {
      record: args.record,
      reason: args.reason,
      commands: [args.command],
      folders: [args.cwd ?? ctx.paths.base],
    };
    const { value, changes } = await recordCommand(ctx, facts, () => runCommand(args, ctx, { stream: true }));
    return { ...fitRuns([value], ctx)[0], ...changes };
  },
  cli: { positionals: ["command"], exitCode: (result) => exitCodeOf(result) },
  render: (result, view) => renderRun(result, view),
  notes: (result, view) => [...notesForRun(result, view), ...renderCommandChanges(result, view)],
  audit: auditCommand,
});
