import * as z from "zod";
import { defineTool } from "../tool.ts";
import { OUTPUT_LIMIT_FIELDS, reasonField, RUN_FIELDS } from "./_lib/command_fields.ts";
import { exitCodeOf, notesForRun, renderRun } from "./_lib/run_report.ts";
import { fitRuns, runCommand } from "./_lib/runner.ts";
import { auditCommand } from "./_lib/audit.ts";

export default defineTool({
  name: "proc_run",
  level: "L3",
  everyday: true,
  description: "Run a program and return its exit code and output. No shell: nothing is expanded, and " +
    "pipes, redirection, && and file utilities (cat, sed, rm...) are refused. " +
    "A timeout (600 s at most) ends its process tree. Long output keeps its head and tail.",
  details: "The command is a list of words, or one string that is split by POSIX quoting. `env` adds to " +
    "the environment, and stdin is empty. A non-zero exit is a result, not an error: `returncode` is null " +
    "after a timeout and -1 when the program could not start. The CLI streams the output and exits with " +
    "the child's code, 124 after a timeout or 127 when it could not start.",
  input: z.object({ ...RUN_FIELDS, reason: reasonField, ...OUTPUT_LIMIT_FIELDS }),
  examples: [
    { command: ["npm", "test"], reason: "run the tests" },
    { command: "cargo build --release", reason: "build", cwd: "server", timeout_sec: 600 },
  ],
  run: async (args, ctx) => fitRuns([await runCommand(args, ctx, { stream: true, tolerant: true })], ctx)[0],
  cli: { positionals: ["command"], exitCode: exitCodeOf },
  render: renderRun,
  notes: notesForRun,
  audit: auditCommand,
});
